from libc.stdint cimport int64_t

from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.linkage_kernels cimport Nearest

cdef enum:
    MOST_RUNNERS = 16  # all parts change hands in one cache line, for which more would only queue
    PARTS_PER_RUNNER = 8  # at most; enough to even out parts that take different times
    MOST_PARTS = 64


cdef class Relay(Job):
    cdef Team team
    cdef int runners
    cdef char[64] before  # padding: the words that helpers keep reading share no line with others
    cdef int64_t unclaimed, unfinished, over
    cdef Py_ssize_t length, parts
    cdef char[64] after
    cdef Nearest[MOST_PARTS] found

    cdef int perform(self, bint helped) except -1
    cdef int lead(self) except -1 nogil
    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef int share(self, Py_ssize_t length, Py_ssize_t parts, Nearest* best) except -1 nogil
    cdef bint take_part(self) noexcept nogil
    cdef int wait(self, int worker, int* idle) except -1 nogil
