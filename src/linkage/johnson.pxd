from libc.stdint cimport int32_t

from fuzzyext._core.linkage_kernels cimport Nearest
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.threads cimport Job, Team

cdef enum:
    SURVEYED = 16  # leaves in a task of the survey

ctypedef struct Candidate:
    double cost
    int32_t node, partner


cdef class Classes(Job):
    cdef Team team
    cdef Arena arena
    cdef Py_ssize_t n, merged
    cdef object matrix  # the linkage matrix so far, with costs for heights
    cdef double[:, ::1] merges  # its view
    cdef double surveyed  # the progress at the first merge
    cdef int32_t* size  # of each node; 0 once it has been merged
    cdef Candidate* queue

    cdef int open(self, Py_ssize_t n, Team team) except -1
    cdef int merge_in_order(self, double most_searches=*) except -1
    cdef int merge(self, Candidate pair, Nearest* nearest) except -1 nogil
    cdef void propose(self, int32_t leaf, Nearest nearest) noexcept nogil
    cdef Nearest nearest(self, int32_t node) noexcept nogil
    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil
    cdef double remaining(self, double left) noexcept nogil
