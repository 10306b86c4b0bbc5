cimport cython
from libc.math cimport INFINITY

from _fuzzyext.graph.kruskal cimport Member
from _fuzzyext.graph.links cimport Links
from _fuzzyext.runtime.memory cimport Arena

cdef enum:
    MOST_AT_ONCE = 256  # points for `heights`: more than a leaf has


@cython.final
cdef class Forest:
    cdef Arena arena
    cdef readonly Links links  # in the order in which they were given
    cdef readonly Py_ssize_t size
    cdef Member* members

    cdef void heights(self, int* points, Py_ssize_t count, int other, double* out) noexcept nogil

    cdef inline int class_at(self, int point, double weight) noexcept nogil:
        """Takes O(log n) steps."""
        while self.members[point].joins <= weight:
            point = self.members[point].parent
        return point

    cdef inline double climb(self, int* a, int* b) noexcept nogil:
        """Moves two different classes on to the next join of either, and returns its weight."""
        cdef Member left = self.members[a[0]], right = self.members[b[0]]
        cdef int left_moves = -<int>(left.joins <= right.joins)  # a mask: a branch would guess
        a[0] ^= (a[0] ^ left.parent) & left_moves
        b[0] ^= (b[0] ^ right.parent) & ~left_moves
        return min(left.joins, right.joins)

    cdef inline double height(self, int a, int b) noexcept nogil:
        """The weight from which two points share a class; 0 for a point and itself."""
        cdef double weight = 0
        while a != b and weight < INFINITY:
            weight = self.climb(&a, &b)
        return weight
