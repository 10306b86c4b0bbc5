"""Linear passes over a tree's merges."""

import numpy as np

from libc.stdint cimport int32_t

from _fuzzyext.graph.sets cimport root_of, separate, unite


def join_edges(const int32_t[::1] tails, const int32_t[::1] heads, const double[::1] heights):
    """The linkage matrix of a spanning tree whose edges ascend."""
    cdef Py_ssize_t step, n = tails.shape[0] + 1
    result = np.empty((n - 1, 4))
    cdef double[:, ::1] rows = result
    cdef int[::1] sets = np.empty(n, np.intc)
    cdef int32_t[::1] node = np.arange(n, dtype=np.int32)
    cdef int a, b, root
    with nogil:
        separate(&sets[0], n)
        for step in range(n - 1):
            a, b = root_of(&sets[0], tails[step]), root_of(&sets[0], heads[step])
            rows[step, 0], rows[step, 1] = min(node[a], node[b]), max(node[a], node[b])
            root = b if unite(&sets[0], a, b) == a else a
            rows[step, 2], rows[step, 3] = heights[step], -sets[root]
            node[root] = n + step
    return result
