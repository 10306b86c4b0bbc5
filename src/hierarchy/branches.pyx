"""The weight of every branch of a merge list, in one pass. `_fallback.cuts.branches` defines it."""

import numpy as np

from libc.stdint cimport int32_t

from fuzzyext._core.memory cimport Arena


cdef struct Class:
    double heights  # the sum over the joins that made it
    double weight  # the greatest of any class within it
    int32_t joins
    int32_t rank  # of its last join
    int32_t peak  # an object of that weightiest class


cdef inline void weigh(Class* side, double height, double usual) noexcept nogil:
    cdef double isolation = height / (side.heights / side.joins + usual)
    side.weight = max(side.weight, side.joins * isolation * isolation * isolation)


def branches(
    const int32_t[::1] parent,
    const int32_t[::1] rank,
    const int32_t[::1] order,
    const double[::1] heights,
    double usual,
):
    cdef Py_ssize_t i, n = parent.shape[0]
    weights, peaks = np.empty(n), np.empty(n, np.int32)
    cdef double[::1] weight = weights
    cdef int32_t[::1] peak = peaks
    cdef Arena arena = Arena()
    cdef Class* classes = <Class*>arena.take(n, sizeof(Class))
    cdef Class* host
    cdef Class* child
    cdef int32_t level
    with nogil:
        for i in range(n):
            classes[i] = Class(0, 0, 0, -1, i)
        for i in range(n - 1):
            host, child, level = &classes[parent[order[i]]], &classes[order[i]], rank[order[i]]
            if host.rank > level:
                weigh(host, heights[level], usual)
            if child.rank > level:
                weigh(child, heights[level], usual)
            if child.weight > host.weight:
                weight[i], peak[i] = host.weight, host.peak
                host.weight, host.peak = child.weight, child.peak
            else:
                weight[i], peak[i] = child.weight, child.peak
            host.heights += child.heights + heights[level]
            host.joins += child.joins + 1
            host.rank = level
        weight[n - 1], peak[n - 1] = classes[0].weight, classes[0].peak
    return weights, peaks
