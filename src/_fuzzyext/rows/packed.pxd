from libc.stdint cimport uint64_t

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.metric cimport Metric

# The rows of a tile, by the position at which their block starts.
ctypedef struct Chosen:
    Py_ssize_t first, count
    const int* lanes  # their numbers within the block; NULL for its first `count`


cdef class Packed(Job):
    cdef Arena arena
    cdef Metric metric
    cdef Py_ssize_t count, entries  # rows, and their non-zero values
    cdef double* sizes  # by row
    cdef double weight  # by which `from_overlap` is multiplied
    cdef double close  # the share of two rows' sizes below which they are measured again
    cdef Py_ssize_t room  # the doubles of scratch space that `tile` needs

    cdef const int* order  # the row at each position
    cdef Py_ssize_t blocks, block_size, border
    cdef Py_ssize_t* starts  # each block's first position, and the end of the last
    cdef double* lane_sizes  # BLOCK for each block

    cdef int describe(self, points) except -1
    cdef int arrange(
        self, const int* order, Py_ssize_t count, Py_ssize_t border, Py_ssize_t block_size,
        Team team,
    ) except -1
    cdef double cost(self) noexcept
    cdef Py_ssize_t block_at(self, Py_ssize_t position) noexcept nogil
    cdef void tile(
        self, Chosen rows, Py_ssize_t first_column, double* room, double* out, Py_ssize_t stride
    ) noexcept nogil
    cdef double bound(self, const double* a, const double* b, bint far) noexcept nogil

    # Each kind of row supplies the rest. i and j are rows.
    cdef uint64_t hash(self, Py_ssize_t i) noexcept nogil
    cdef bint equal(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil
    cdef double raw(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil
    cdef int invert(self, Team team) except -1
    cdef void meet(self, Py_ssize_t rows, Py_ssize_t columns, double* room) noexcept nogil
    cdef void overlaps(
        self, Py_ssize_t i, Py_ssize_t block, double* room, double* out
    ) noexcept nogil
    cdef void mend(self, Py_ssize_t i, Py_ssize_t block, double* out) noexcept nogil
