"""The greatest entry in each row of a table of distances."""

import numpy as np

cimport cython

from _fuzzyext.pairs.tables cimport Table
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Range


@cython.final
cdef class Maxima(Job):
    """A symmetric table is read above its diagonal, where an entry serves its column too."""

    cdef Table table
    cdef int[::1] columns
    cdef double[:, ::1] values, maxima  # a row of each for each worker

    cdef int run(self, Py_ssize_t row, int worker) except -1 nogil:
        cdef Py_ssize_t k, first = row + 1 if self.table.symmetric else 0
        cdef Py_ssize_t count = self.table.size - first
        cdef double* values = &self.values[worker, 0]
        cdef double* maxima = &self.maxima[worker, 0]
        cdef Range found = Range(0, maxima[row], False)
        self.table.fetch(row, &self.columns[first], count, False, values)
        kernels().distance.widen(&found, sizeof(double), <const char*>values, count)
        maxima[row] = found.high
        for k in range(count if self.table.symmetric else 0):
            maxima[first + k] = max(maxima[first + k], values[k])
        return 0


def row_maxima(Table table, call):
    cdef Maxima job = Maxima()
    cdef Py_ssize_t n = table.size
    cdef Team team = Team(call, 0.5 * n * n if table.concurrent else 0)
    maxima = np.zeros((team.size, n))
    job.table, job.columns = table, np.arange(n, dtype=np.int32)
    job.values, job.maxima = np.empty_like(maxima), maxima
    team.map(job, n - table.symmetric, 1.0)
    return maxima.max(axis=0)
