"""Views of a merge list: object i joins object parent[i] < i at levels 0 to rank[i]."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def labels(const int32_t[::1] parent, const int32_t[::1] rank, int32_t level):
    result = np.empty(parent.shape[0], np.int64)
    cdef int64_t[::1] label = result
    cdef int64_t classes = 0
    cdef Py_ssize_t i
    cdef bint first
    with nogil:
        for i in range(parent.shape[0]):
            # Without a branch: near the middle levels it would be a coin toss.
            first = rank[i] < level
            label[i] = classes
            label[i] = label[i if first else parent[i]]
            classes += first
    return result


def linkage_rows(const int32_t[::1] parent, const int64_t[::1] order):
    cdef Py_ssize_t step, n = parent.shape[0]
    result = np.zeros((n - 1, 4))
    cdef double[:, ::1] rows = result
    cdef int64_t[::1] node = np.arange(n, dtype=np.int64)
    cdef int32_t[::1] size = np.ones(n, np.int32)
    cdef int64_t child, keeper
    with nogil:
        for step in range(n - 1):
            child = order[step]
            keeper = parent[child]
            size[keeper] += size[child]
            rows[step, 0] = min(node[child], node[keeper])
            rows[step, 1] = max(node[child], node[keeper])
            rows[step, 3] = size[keeper]
            node[keeper] = n + step
    return result


def coarsen(int32_t[::1] parent, int32_t[::1] rank, const int32_t[::1] new_rank):
    cdef Py_ssize_t i
    with nogil:
        for i in range(1, parent.shape[0]):
            rank[i] = new_rank[rank[i]]
        for i in range(1, parent.shape[0]):
            if rank[parent[i]] == rank[i]:
                parent[i] = parent[parent[i]]
