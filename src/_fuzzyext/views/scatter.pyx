"""Sums of squares along a merge list. Each grows by Ward's formula, so no digits cancel."""

import numpy as np

from libc.stdint cimport int32_t

from _fuzzyext.runtime.signals cimport heed_ctrl_c


cdef inline double absorb(
    double* mean, double size, const double* other, double other_size, Py_ssize_t features
) noexcept nogil:
    """Moves `mean` to that of both sets, and returns what joining adds to their sums of squares."""
    cdef double difference, squares = 0, share = other_size / (size + other_size)
    cdef Py_ssize_t k
    for k in range(features):
        difference = other[k] - mean[k]
        squares += difference * difference
        mean[k] += share * difference
    return squares * size * share


def scatters(
    double[:, ::1] rows,
    const int32_t[::1] parent,
    const int32_t[::1] order,
    const int32_t[::1] stops,
    Py_ssize_t min_size,
):
    cdef Py_ssize_t n = rows.shape[0], features = rows.shape[1]
    result = np.empty((3, stops.shape[0]))
    cdef double[:, ::1] out = result
    cdef double[::1] size = np.ones(n), own = np.zeros(n), centre = np.zeros(features)
    cdef double kept = 0, within = 0, total = 0, added
    cdef Py_ssize_t i, stop, child, host, side, step = 0
    with nogil:
        for i in range(n if min_size <= 1 else 0):
            total += absorb(&centre[0], kept, &rows[i, 0], 1, features)
            kept += 1
        for stop in range(stops.shape[0]):
            while step < stops[stop]:
                heed_ctrl_c(step)
                child = order[step]
                host = parent[child]
                step += 1
                for side in range(2):
                    i = child if side else host
                    if size[i] < min_size <= size[child] + size[host]:
                        total += own[i] + absorb(&centre[0], kept, &rows[i, 0], size[i], features)
                        within += own[i]
                        kept += size[i]
                added = absorb(&rows[host, 0], size[host], &rows[child, 0], size[child], features)
                own[host] += own[child] + added
                size[host] += size[child]
                if size[host] >= min_size:
                    within += added
            out[0, stop], out[1, stop], out[2, stop] = kept, within, total
    return result
