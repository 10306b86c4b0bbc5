"""Distances between boxes, for the callers that rule out whole blocks of rows."""

import numpy as np

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.metric cimport finished, metric_of


def box_distances(boxes, bint far):
    """The least, or greatest, distance between each two boxes. Rows 2k and 2k + 1 are box k."""
    cdef const double[:, ::1] rows = boxes.rows
    cdef Metric metric = metric_of(boxes)
    cdef Arena arena = Arena()
    cdef double* scratch = <double*>arena.zeros((PANEL + 1) * metric.features, sizeof(double))
    cdef Py_ssize_t i, j, count = rows.shape[0] // 2
    result = np.empty((count, count))
    cdef double[:, ::1] out = result
    for i in range(count):
        for j in range(count):
            out[i, j] = finished(
                &metric, box_bound(&metric, &rows[2 * i, 0], &rows[2 * j, 0], far, scratch)
            )
    return result
