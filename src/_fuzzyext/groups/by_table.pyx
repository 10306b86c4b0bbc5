"""Joins the close pairs of a symmetric table, in one reading above its diagonal."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t

from _fuzzyext.groups.shared_sets cimport join
from _fuzzyext.runtime.grid cimport row_start
from _fuzzyext.runtime.threads cimport Job, Team


@cython.final
cdef class Reading(Job):
    cdef const double[::1] values
    cdef int64_t[::1] sets
    cdef bint is_square
    cdef double distance

    cdef int run(self, Py_ssize_t row, int worker) except -1 nogil:
        cdef Py_ssize_t k, n = self.sets.shape[0]
        cdef const double* later = &self.values[row_start(row, n, self.is_square)]
        cdef double distance = self.distance
        for k in range(n - 1 - row):
            if later[k] <= distance:
                join(&self.sets[0], row, row + 1 + k)
        return 0


def sets_of_table(distances, Py_ssize_t n, double distance, call):
    """Shared sets. `distances` is condensed, or square and read above its diagonal."""
    cdef Reading job = Reading()
    sets = np.arange(n, dtype=np.int64)
    job.values, job.is_square = distances.reshape(-1), distances.ndim == 2
    job.sets, job.distance = sets, distance
    Team(call, 0.25 * n * n).map(job, n - 1, 1.0)
    return sets
