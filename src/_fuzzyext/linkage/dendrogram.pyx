"""Linear passes over a tree's merges."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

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


def cut(const int32_t[:, ::1] children, const double[::1] heights, double limit):
    cdef Py_ssize_t row, leaf, n = children.shape[0] + 1
    result = np.empty(n, np.int64)
    cdef int64_t[::1] label = result
    cdef int32_t[::1] top = np.arange(2 * n - 1, dtype=np.int32)
    cdef int32_t[::1] number = np.full(2 * n - 1, -1, np.int32)
    cdef unsigned char[::1] whole = np.ones(2 * n - 1, np.uint8)
    cdef int32_t classes = 0
    with nogil:
        for row in range(n - 1):
            whole[n + row] = (
                heights[row] <= limit and whole[children[row, 0]] and whole[children[row, 1]]
            )
        for row in reversed(range(n - 1)):
            if whole[n + row]:
                top[children[row, 0]] = top[children[row, 1]] = top[n + row]
        for leaf in range(n):
            if number[top[leaf]] < 0:
                number[top[leaf]] = classes
                classes += 1
            label[leaf] = number[top[leaf]]
    return result
