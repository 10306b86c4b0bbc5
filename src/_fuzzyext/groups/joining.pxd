from libc.stdint cimport int64_t

from _fuzzyext.index.kdtree cimport KdTree
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    NO_CLASS = -1


cdef class Joining(Job):
    cdef Arena arena
    cdef Team team
    cdef KdTree tree
    cdef int border  # if above 0, only points on different sides of this position need be compared
    cdef Py_ssize_t group  # the number of leaves in a task
    cdef bint across  # whether leaves meet each other yet, or only themselves
    cdef int64_t* sets  # by position
    cdef int64_t* united  # by node: whether its points are known to be one class
    cdef int64_t* typical  # by node: a point of a leaf's largest class

    # What a subclass supplies.
    cdef bint may_touch(self, int leaf, int node, int worker) noexcept nogil
    cdef int compare(self, int rows, int columns, int64_t settled, int worker) except -1 nogil

    cdef object join_all(self)
    cdef void survey(self, int leaf) noexcept nogil
    cdef bint is_united(self, int node) noexcept nogil
    cdef bint are_joined(self, int a, int b) noexcept nogil
    cdef int search(self, int leaf, int worker) except -1 nogil
    cdef int meet(self, int leaf, int other, int worker) except -1 nogil
    cdef Py_ssize_t drop_settled(
        self, int leaf, int64_t settled, int* chosen, Py_ssize_t count
    ) noexcept nogil
