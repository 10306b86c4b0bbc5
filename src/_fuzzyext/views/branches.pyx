"""The weight of every branch of a merge list, and the cores around the chosen ones."""

import numpy as np

from libc.stdint cimport INT32_MAX, int32_t, int64_t

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    AHEAD = 12


cdef struct Class:
    double heights  # the sum over the joins that made it
    double weight  # the greatest of any class within it
    int32_t joins
    int32_t rank  # of its last join
    int32_t peak  # an object of that weightiest class
    int32_t parent  # of its first object; kept here to share the cache line


cdef inline void weigh(Class* side, int32_t level, double height, double usual) noexcept nogil:
    cdef double isolation = height / (side.heights / max(side.joins, 1) + usual)
    cdef double weight = side.joins * isolation * isolation * isolation
    side.weight = max(side.weight, weight * (side.rank > level))


def branches(
    const int32_t[::1] parent,
    const int32_t[::1] rank,
    const int32_t[::1] order,
    const double[::1] heights,
    double usual,
):
    cdef Py_ssize_t i, n = parent.shape[0]
    weights, peaks = np.empty(n - 1), np.empty((n - 1, 2), np.int32)
    cdef double[::1] weight = weights
    cdef int32_t[:, ::1] peak = peaks
    cdef Arena arena = Arena()
    cdef Class* classes = <Class*>arena.take(n, sizeof(Class))
    cdef Class* host
    cdef Class* child
    cdef int32_t level
    with nogil:
        for i in range(n):
            classes[i] = Class(0, 0, 0, -1, i, parent[i])
        for i in range(n - 1):
            heed_ctrl_c(i)
            if i + 2 * AHEAD < n - 1:
                prefetch(classes + order[i + 2 * AHEAD])
                prefetch(&rank[order[i + AHEAD]])
                prefetch(classes + classes[order[i + AHEAD]].parent)
            child, level = classes + order[i], rank[order[i]]
            host = classes + child.parent
            weigh(host, level, heights[level], usual)
            weigh(child, level, heights[level], usual)
            weight[i] = min(host.weight, child.weight)
            peak[i, 0], peak[i, 1] = host.peak, child.peak
            host.peak = peak[i, <int>(child.weight > host.weight)]
            host.weight = max(host.weight, child.weight)
            host.heights += child.heights + heights[level]
            host.joins += child.joins + 1
            host.rank = level
    return weights, peaks


def cores(
    const int32_t[::1] parent,
    const int32_t[::1] rank,
    const int32_t[::1] peaks,
    const int32_t[::1] levels,
):
    cdef Py_ssize_t i, k, n = parent.shape[0]
    result = np.full(n, -1, np.int64)
    cdef int64_t[::1] label = result
    # Shifted by one, so that the label -1 has a level too, which no object reaches.
    cdef int32_t[::1] level_of = np.full(peaks.shape[0] + 1, INT32_MAX, np.int32)
    cdef int64_t inherited, found = 0
    with nogil:
        for k in range(peaks.shape[0]):
            i = peaks[k]
            while rank[i] >= levels[k]:
                i = parent[i]
            label[i] = k
        for i in range(n):
            if label[i] >= 0:
                level_of[found + 1], label[i] = levels[label[i]], found
                found += 1
            else:
                inherited = label[parent[i]]
                label[i] = inherited if rank[i] >= level_of[inherited + 1] else -1
    return result
