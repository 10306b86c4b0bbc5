from _fuzzyext.index.index cimport Index
from _fuzzyext.runtime.threads cimport Job


cdef class Rounds(Job):
    cdef Index index
    cdef Py_ssize_t blocks, turn

    cdef int play(self, Index index, double goal) except -1
    cdef int meet(self, int leaf, int other, int worker) except -1 nogil
    cdef int meet_blocks(self, Py_ssize_t a, Py_ssize_t b, int worker) except -1 nogil
