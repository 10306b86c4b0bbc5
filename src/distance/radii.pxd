cimport cython

from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.index cimport Index
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.metric cimport ROOT, SQUARES, Metric
from fuzzyext._core.threads cimport Job


@cython.final
cdef class Radii(Job):
    cdef Arena arena
    cdef Index index
    cdef double* centre  # as a box
    cdef double* of_point
    cdef double* of_node  # the greatest of its points'


# From the centre that `other` has or, without one, from the middle of the index's points.
cdef Radii radii_of(Index index, Radii other)


cdef inline void take_roots(const double* squares, Py_ssize_t count, double* out) noexcept nogil:
    cdef Metric euclidean = Metric(SQUARES, ROOT, 1, 2)
    kernels().distance.finish(&euclidean, squares, count, out)
