cimport cython
from libc.stdint cimport int32_t

from _fuzzyext.rows.source cimport Source
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.coded_kernels cimport Shelves

ctypedef struct Centre:
    double* offset
    double spread
    double slack  # its share of the width of a bound
    int32_t row, node  # the node is -1 in an empty slot


@cython.final
cdef class CodedCentres:
    cdef Arena arena
    cdef object rows  # keeps `source` alive
    cdef Source source
    cdef const double[::1] anchor
    cdef double product_error, sum_error
    cdef Shelves shelves
    cdef Centre* centres  # by slot
    cdef int32_t* slot_of  # each living node
    cdef Py_ssize_t used  # slots, of which some may be empty
    cdef double* zeros  # the offset of every leaf
    cdef double** free_offsets
    cdef Py_ssize_t free_count

    cdef void place(
        self, Py_ssize_t slot, Centre centre, double lightness, double* room
    ) noexcept nogil
    cdef void vacate(self, Py_ssize_t slot) noexcept nogil
    cdef Centre unite(
        self, int32_t large, int32_t small, double share, bint spreads, double* room
    ) noexcept nogil
    cdef void close_gaps(self) noexcept nogil
    cdef void copy_code(self, Py_ssize_t slot, int32_t* out) noexcept nogil
    cdef double cost(
        self, Py_ssize_t slot, const double* row, Py_ssize_t other, double* room
    ) noexcept nogil
