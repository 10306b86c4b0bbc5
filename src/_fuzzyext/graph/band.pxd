cimport cython
from libc.stdint cimport uint64_t

from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport Link, Links

cdef enum:
    BATCH = 256

ctypedef struct Entry:
    uint64_t classes  # the two classes' names; 0 in an empty slot
    double forth, back
    int tail, head


@cython.final
cdef class Band:
    cdef Forest forest
    cdef bint directed
    cdef Entry* entries
    cdef Py_ssize_t count, capacity
    cdef uint64_t salt
    cdef Py_ssize_t waiting
    cdef Link batch[BATCH]

    cdef Entry* entry(self, int tail_class, int head_class) noexcept nogil
    cdef int grow(self, Py_ssize_t capacity) except -1 nogil
    cdef bint wants(self, int tail, int head, double weight) noexcept nogil
    cdef int put(self, int a, int b, int tail, int head, double forth, double back) except -1 nogil
    cdef int settle(self, const Link* link, int a, int b) except -1 nogil
    cdef int flush(self) except -1 nogil
    cdef double reach(self, int tail, int head) noexcept nogil
    cdef int export(self, Links out) except -1

    cdef inline int offer(self, Link link) except -1 nogil:
        """The link counts from the next `flush` on."""
        self.batch[self.waiting] = link
        self.waiting += 1
        return self.flush() if self.waiting == BATCH else 0
