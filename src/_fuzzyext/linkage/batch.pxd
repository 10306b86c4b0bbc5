cimport cython
from libc.stdint cimport int32_t

from _fuzzyext.linkage.coded_centres cimport CodedCentres
from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.coded_kernels cimport BATCH, Seeker
from _fuzzyext.simd.linkage_kernels cimport Nearest

ctypedef struct Finding:
    Nearest best  # the cheapest slot that has been measured; the latest on a tie
    Nearest held  # a slot that is not measured yet, with a lower bound; its index may be -1

# What one thread has found for each seeker, in its part of the slots.
ctypedef struct Scan:
    Seeker seekers[BATCH]
    Finding findings[BATCH]


@cython.final
cdef class Batch:
    cdef Arena arena
    cdef CodedCentres centres
    cdef Py_ssize_t count
    cdef Py_ssize_t shelves  # those that some seeker looks at
    cdef Seeker[BATCH] seekers
    cdef int32_t[BATCH] nodes
    cdef const double* rows[BATCH]
    cdef int32_t* codes
    cdef double* rooms

    cdef void clear(self) noexcept nogil
    cdef void add(self, int32_t node) noexcept nogil
    cdef void scan(self, Py_ssize_t first, Py_ssize_t stop, Scan* out, double* room) noexcept nogil
    cdef void measure_held(self, Scan* scan, Py_ssize_t s, double* room) noexcept nogil
    cdef Candidate candidate(
        self, Py_ssize_t s, Scan** scans, Py_ssize_t count, double* room
    ) noexcept nogil
    cdef bint may_undercut(self, Candidate pair) noexcept nogil
