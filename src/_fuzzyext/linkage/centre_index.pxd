from libc.stdint cimport int32_t

from _fuzzyext.index.kdtree cimport KdTree
from _fuzzyext.linkage.centres cimport Centres
from _fuzzyext.linkage.updates cimport Rule
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.linkage_kernels cimport CentrePanels, Nearest

ctypedef struct Pending:
    double bound
    int32_t cell


cdef class Indexed(Centres):
    cdef KdTree index
    cdef Arena cell_arena
    cdef int32_t* parent  # of each cell
    cdef int32_t* filled  # the number of classes in each leaf cell
    cdef double* lightest  # the greatest lightness in each cell
    cdef int32_t* cell_of  # each slot
    cdef CentrePanels spare
    cdef double* rows  # the coarse centres, from which the tree is built
    cdef int32_t* origins  # the slot that each of those had before
    cdef int32_t* nodes  # and its node

    cdef int begin(self, const double[:, ::1] rows, weights, Rule rule, call) except -1
    cdef int arrange(self, Py_ssize_t slots) except -1
    cdef int refit_all(self) except -1
    cdef bint is_half_empty(self) noexcept nogil
    cdef bint refit(self, Py_ssize_t cell) noexcept nogil
    cdef void refit_upwards(self, Py_ssize_t cell) noexcept nogil
    cdef void descend(self, Py_ssize_t slot, Pending top, Nearest* best) noexcept nogil
