cimport cython

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team

# A *weight* is w = d / M, or minus a relation's value: the lower, the stronger. A link is the arc
# from tail to head, present from weight `early` on, and its reverse, present from `weight` on.
ctypedef struct Link:
    double weight  # infinite if there is no reverse arc
    double early
    int tail, head

# How the two arcs between a pair of points count.
cpdef enum Pairing:
    MUTUAL  # each on its own
    RECIPROCAL  # both from the heavier one's weight on
    UNILATERAL  # both from the lighter one's weight on


cdef inline Link link_between(
    Pairing pairing, int i, int j, double forth, double back
) noexcept nogil:
    cdef double light = min(forth, back), heavy = max(forth, back)
    cdef int swap = (i ^ j) * (back < forth)  # a branch would be a coin toss
    return Link(
        light if pairing == UNILATERAL else heavy, heavy if pairing == RECIPROCAL else light,
        i ^ swap, j ^ swap,
    )


@cython.final
cdef class Links:
    cdef Link* items
    cdef Py_ssize_t count, capacity
    cdef Arena arena  # holds the items of a long list

    cdef int reserve(self, Py_ssize_t extra) except -1 nogil
    cdef int trim(self) except -1 nogil
    cdef int resize(self, Py_ssize_t capacity) except -1 nogil
    cdef int move(self, Py_ssize_t capacity) except -1
    cdef int sort(self, Team team) except -1

    cdef inline int append(self, Link link) except -1 nogil:
        if self.count == self.capacity:
            self.reserve(self.count + 16)
        self.items[self.count] = link
        self.count += 1
        return 0


cdef int extend(Links links, const void* items, Py_ssize_t count) except -1
cdef Links concatenated(parts, Team team)
