cimport cython
from libc.stdint cimport uint64_t

from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport Link, Links

cdef enum:
    BATCH = 256  # links: enough to overlap their reads, and within the first-level cache

# Weights from which one point is known to reach another, and the other to reach it.
ctypedef struct Passage:
    double forth, back

# The lightest arc from one class of the forest to another.
ctypedef struct Entry:
    uint64_t classes  # the two classes' names; 0 in an empty slot
    Py_ssize_t arc  # twice its link's place among the taken, plus 1 if it is the reverse arc


@cython.final
cdef class Band:
    cdef Forest forest
    cdef bint directed
    cdef Band known  # or None: arcs that the caller holds already. Workers share it, and only read
    cdef Links taken  # in order, each link that had a lightest arc when it came
    cdef Entry* entries
    cdef Py_ssize_t filled, capacity
    cdef Py_ssize_t waiting
    cdef Link batch[BATCH]

    cdef Entry* entry(self, int tail_class, int head_class) noexcept nogil
    cdef int grow(self, Py_ssize_t capacity) except -1 nogil
    cdef bint wants(self, int tail, int head, double weight) noexcept nogil
    cdef int put(self, int a, int b, double weight, bint reverse) except -1 nogil
    cdef int settle(self, const Link* link, int a, int b) except -1 nogil
    cdef int flush(self) except -1 nogil
    cdef double lightest(self, int tail_class, int head_class) noexcept nogil
    cdef Passage passage(self, int a, int b, double floor) noexcept nogil
    cdef int close(self) except -1
    cdef int export(self, Links out, Py_ssize_t start, Py_ssize_t stop) except -1 nogil

    cdef inline double weight(self, const Entry* entry) noexcept nogil:
        cdef const Link* link = self.taken.items + (entry.arc >> 1)
        return link.weight if entry.arc & 1 else link.early

    cdef inline bint wants_link(self, Link link) noexcept nogil:
        """Whether a link with these weights, or heavier ones, could be kept."""
        return self.wants(link.tail, link.head, link.early) or (
            self.directed and self.wants(link.head, link.tail, link.weight)
        )

    cdef inline int offer(self, Link link) except -1 nogil:
        """The link counts from the next `flush` on."""
        self.batch[self.waiting] = link
        self.waiting += 1
        return self.flush() if self.waiting == BATCH else 0
