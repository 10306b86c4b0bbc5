cimport cython

from _fuzzyext.index.index cimport Index
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport ROOT, SQUARES, Metric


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
    cdef Metric euclidean = Metric(SQUARES, ROOT, 1, 2, 1)
    kernels().distance.finish(&euclidean, squares, count, out)
