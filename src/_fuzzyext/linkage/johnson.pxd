from libc.stdint cimport int32_t

from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.pairs.relay cimport Relay
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.linkage_kernels cimport Nearest


cdef class Classes(Relay):
    cdef Arena arena
    cdef Py_ssize_t n, merged
    cdef object matrix  # the linkage matrix so far, with costs for heights
    cdef double[:, ::1] merges  # its view
    cdef double* size  # of each node: the sum of its weights; 0 once it has been merged
    cdef Candidate* queue
    cdef double most_searches

    cdef int open(self, Py_ssize_t n, weights, Team team) except -1
    cdef int merge_in_order(self, bint helped, double most_searches=*) except -1
    cdef int survey(self, double goal) except -1
    cdef int merge(self, Candidate pair, Nearest* nearest) except -1 nogil
    cdef int32_t record(self, Candidate pair, Py_ssize_t step) noexcept nogil
    cdef Candidate first_candidate(self, Py_ssize_t turn) noexcept nogil
    cdef int search(self, int32_t node, Nearest* nearest) except -1 nogil
    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil
    cdef double remaining(self, double left) noexcept nogil

    cdef inline Py_ssize_t living(self) noexcept nogil:
        return self.n - self.merged
