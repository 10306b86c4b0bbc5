"""Views of a merge list: object i joins object parent[i] < i at levels 0 to rank[i]."""

import numpy as np

from libc.math cimport rint
from libc.stdint cimport int32_t, int64_t

from _fuzzyext.graph.sets cimport root_of, separate
from _fuzzyext.runtime.grid cimport data_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c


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


def similarities(values, double divisor, places):
    cdef Py_ssize_t i, count = len(values)
    result = np.empty(count + 1)
    cdef const double* given = <const double*>data_of(values)
    cdef double* levels = <double*>data_of(result)
    cdef double scale = 0 if places is None else 10**places
    with nogil:
        for i in range(count):
            levels[i] = 1 + given[i] / divisor
            if scale:
                levels[i] = rint(levels[i] * scale) / scale
        levels[count] = 1
    return result


def coarsen(parent_array, rank_array, level_array, /):
    cdef Arena arena = Arena()
    cdef Py_ssize_t i, last = 0, n = len(parent_array), count = len(level_array)
    cdef int32_t* parent = <int32_t*>data_of(parent_array)
    cdef int32_t* rank = <int32_t*>data_of(rank_array)
    cdef double* levels = <double*>data_of(level_array)
    cdef int32_t* new_rank = <int32_t*>arena.take(count, sizeof(int32_t))
    with nogil:
        for i in range(count):
            last += levels[i] != levels[last]
            levels[last], new_rank[i] = levels[i], <int32_t>last
        if last + 1 < count:
            for i in range(1, n):
                rank[i] = new_rank[rank[i]]
            for i in range(1, n):
                if rank[parent[i]] == rank[i]:
                    parent[i] = parent[parent[i]]
    return last + 1


def joining_order(const int32_t[::1] rank):
    """A counting sort. There are at most n levels, so ranks are below n."""
    cdef Py_ssize_t i, n = rank.shape[0]
    result = np.empty(n - 1, np.int32)
    cdef int32_t[::1] order = result, start = np.zeros(n, np.int32)
    cdef int32_t count, taken = 0
    with nogil:
        for i in range(1, n):
            start[rank[i]] += 1
        for i in range(n - 1, -1, -1):
            count, start[i] = start[i], taken
            taken += count
        for i in range(1, n):
            order[start[rank[i]]] = i
            start[rank[i]] += 1
    return result


def joining_sizes(const int32_t[::1] parent, const int32_t[::1] order):
    cdef Py_ssize_t step, n = parent.shape[0]
    result = np.empty((2, n - 1), np.int32)
    cdef int32_t[:, ::1] sides = result
    cdef int32_t[::1] size = np.ones(n, np.int32)
    cdef int32_t child
    with nogil:
        for step in range(n - 1):
            heed_ctrl_c(step)
            child = order[step]
            sides[0, step], sides[1, step] = size[parent[child]], size[child]
            size[parent[child]] += size[child]
    return result


def places(const int32_t[::1] parent, const int32_t[::1] order, const int32_t[::1] host_sizes):
    cdef Py_ssize_t step
    result = np.zeros(parent.shape[0], np.int32)
    cdef int32_t[::1] place = result
    with nogil:
        for step in range(order.shape[0] - 1, -1, -1):
            place[order[step]] = place[parent[order[step]]] + host_sizes[step]
    return result


def linkage_rows(const int32_t[::1] tails, const int32_t[::1] heads, const double[::1] heights):
    cdef Py_ssize_t step, n = tails.shape[0] + 1
    result = np.empty((n - 1, 4))
    cdef double[:, ::1] rows = result
    cdef Arena arena = Arena()
    cdef int* sets = <int*>arena.take(2 * n, sizeof(int))
    cdef int* node = sets + n  # of the class of each root
    cdef int a, b
    with nogil:
        separate(sets, n)
        for a in range(n):
            node[a] = a
        for step in range(n - 1):
            heed_ctrl_c(step)
            a, b = root_of(sets, tails[step]), root_of(sets, heads[step])
            rows[step, 0], rows[step, 1] = min(node[a], node[b]), max(node[a], node[b])
            # The tail's root stays, so the ends of a merge list are roots, and need no search.
            sets[a], sets[b], node[a] = sets[a] + sets[b], a, n + step
            rows[step, 2], rows[step, 3] = heights[step], -sets[a]
    return result


def joins_of(const int32_t[:, ::1] children, bint by_number):
    cdef Py_ssize_t row, n = children.shape[0] + 1
    result = np.arange(n, dtype=np.int32), np.empty(n - 1, np.int32)
    cdef int32_t[::1] parent = result[0], order = result[1]
    cdef int32_t[::1] leader = np.arange(2 * n - 1, dtype=np.int32)  # of each node
    cdef int32_t host, child
    with nogil:
        for row in range(n - 1):
            heed_ctrl_c(row)
            host, child = leader[children[row, 0]], leader[children[row, 1]]
            if by_number and child < host:
                host, child = child, host
            leader[n + row], parent[child], order[row] = host, host, child
    return result


def lifted(const int32_t[:, ::1] children, const double[::1] heights):
    cdef Py_ssize_t row, n = children.shape[0] + 1
    result = np.zeros(2 * n - 1)
    cdef double[::1] highest = result  # at or below each node
    with nogil:
        for row in range(n - 1):
            heed_ctrl_c(row)
            highest[n + row] = max(
                heights[row], highest[children[row, 0]], highest[children[row, 1]]
            )
    return result[n:]
