"""The k least entries in each row of a table of distances."""

import numpy as np

cimport cython

from _fuzzyext.pairs.shortlists cimport Shortlists, empty_lists, limit_of, offer
from _fuzzyext.pairs.tables cimport Table
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.metric cimport PLAIN, Metric


@cython.final
cdef class Scanning(Job):
    cdef Table table
    cdef Shortlists lists
    cdef const int[::1] objects
    cdef double[:, ::1] values  # a row for each worker
    cdef double[::1] limits
    cdef bint mirrors  # whether an entry above the diagonal serves its column too

    cdef int run(self, Py_ssize_t i, int worker) except -1 nogil:
        cdef Py_ssize_t j, first = i + 1 if self.mirrors else 0, count = self.objects.shape[0]
        cdef double* values = &self.values[worker, 0]
        cdef double* limits = &self.limits[0]
        cdef double limit = limits[i]
        cdef const int* columns = &self.objects[first]
        self.table.fetch(self.objects[i], columns, count - first, False, values + first)
        for j in range(first, count):
            if values[j] < limit and j != i:
                offer(&self.lists, i, values[j], <int>j)
                limit = limit_of(&self.lists, i)
        for j in range(first, count if self.mirrors else 0):
            if values[j] < limits[j]:
                offer(&self.lists, j, values[j], <int>i)
                limits[j] = limit_of(&self.lists, j)
        return 0


def nearest_in_table(Table table, const int[::1] objects, Py_ssize_t k, call):
    """For each of these objects, which ascend, the places among them of the k nearest others.

    Returns their distances too. There must be more than k objects.
    """
    cdef Scanning job = Scanning()
    cdef Py_ssize_t n = objects.shape[0]
    cdef Team team = Team(call, <double>n * n if table.concurrent else 0)
    cdef Metric metric
    places, distances = np.empty((n, k), np.int32), np.empty((n, k))
    cdef int[:, ::1] who = places
    cdef double[:, ::1] raw = distances
    if not k:
        return places, distances
    metric.finish = PLAIN
    job.table, job.objects, job.mirrors = table, objects, table.symmetric and team.size == 1
    job.values, job.limits = np.empty((team.size, n)), np.full(n, np.inf)
    job.lists = Shortlists(k, &raw[0, 0], &who[0, 0], &metric, &objects[0])
    empty_lists(&job.lists, n)
    team.map(job, n - job.mirrors, 1.0)
    distances += 0.0  # -0 becomes 0
    return places, distances


def have_equal_rows(Table table, const int[::1] objects, const int[::1] others, call):
    """Whether each object's row is that of the other at its place. The diagonal counts as 0."""
    cdef Team team = Team(call, 0)
    cdef const int[::1] columns = np.arange(table.size, dtype=np.int32)
    cdef double[:, ::1] rows = np.empty((2, table.size))
    cdef Py_ssize_t place
    equal = np.empty(objects.shape[0], bool)
    for place in range(objects.shape[0]):
        team.check(0)
        table.fetch(objects[place], &columns[0], table.size, False, &rows[0, 0])
        table.fetch(others[place], &columns[0], table.size, False, &rows[1, 0])
        rows[0, objects[place]] = rows[1, others[place]] = 0
        equal[place] = np.array_equal(rows[0], rows[1])
    return equal
