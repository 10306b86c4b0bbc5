"""The spanning tree of a table by Prim's algorithm, in O(n²) time and without a second table."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove

from _fuzzyext.graph.links cimport UNILATERAL, Link, Links, Pairing
from _fuzzyext.pairs.tables cimport Table, weigh
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport Nearest


@cython.final
cdef class Prim:
    """Its arrays go by the points that are outside the tree, in ascending order."""

    cdef Table table
    cdef Pairing pairing
    cdef const double[::1] divisors
    cdef Py_ssize_t left
    cdef int* points
    cdef int* source  # of the lightest link from the tree
    cdef double* best  # its weight
    cdef double* values  # of the newest point's row
    cdef double* forth  # their weights
    cdef int* places  # of the points that may get a lighter link
    cdef int* columns  # those points
    cdef double* back  # their values in the other direction

    cdef int take_in(self, int row) except -1 nogil:
        """Weighs the links from a new point of the tree."""
        cdef const double* forth = self.forth
        cdef const double* best = self.best
        cdef Py_ssize_t k, at, count = 0
        cdef bint either = self.pairing == UNILATERAL
        cdef double weight
        self.table.fetch(row, self.points, self.left, False, self.values)
        weigh(self.values, self.left, self.divisors[row], self.forth)
        # Columns are slow to read, and unless one arc is enough, a heavy arc rules its link out.
        for k in range(self.left):
            if either or forth[k] < best[k]:
                self.places[count], self.columns[count] = <int>k, self.points[k]
                self.back[count] = self.values[k]
                count += 1
        if count and not self.table.symmetric:
            self.table.fetch(row, self.columns, count, True, self.back)
        for at in range(count):
            k, weight = self.places[at], self.back[at] / self.divisors[self.columns[at]]
            weight = min(weight, forth[k]) if either else max(weight, forth[k])
            if weight < best[k]:
                self.best[k], self.source[k] = weight, row
        return 0

    cdef Link lightest(self) noexcept nogil:
        """Removes the point of the lightest link. The rest close up, so rows are read in order."""
        cdef Nearest found = kernels().linkage.least(self.best, self.left, NULL)
        cdef Py_ssize_t at = found.index, after = self.left - found.index - 1
        cdef Link link = Link(found.cost, found.cost, self.source[at], self.points[at])
        memmove(self.points + at, self.points + at + 1, after * sizeof(int))
        memmove(self.source + at, self.source + at + 1, after * sizeof(int))
        memmove(self.best + at, self.best + at + 1, after * sizeof(double))
        self.left -= 1
        return link


def spanning_tree(Table table, divisors, Pairing pairing, call):
    """Two-way links. The arc from i to j weighs table[i, j] / divisors[i]."""
    cdef Arena arena = Arena()
    cdef Team team = Team(call, 0)
    cdef Prim prim = Prim()
    cdef Links links = Links()
    cdef Py_ssize_t k, n = table.size
    cdef int row = 0
    prim.table, prim.pairing, prim.divisors, prim.left = table, pairing, divisors, n - 1
    prim.points = <int*>arena.take(n, sizeof(int))
    prim.source = <int*>arena.take(n, sizeof(int))
    prim.places = <int*>arena.take(n, sizeof(int))
    prim.columns = <int*>arena.take(n, sizeof(int))
    prim.best = <double*>arena.take(n, sizeof(double))
    prim.values = <double*>arena.take(n, sizeof(double))
    prim.forth = <double*>arena.take(n, sizeof(double))
    prim.back = <double*>arena.take(n, sizeof(double))
    links.reserve(n)
    with nogil:
        for k in range(n - 1):
            prim.points[k], prim.best[k] = <int>k + 1, INFINITY
        while prim.left:
            team.done = 1 - <double>prim.left * prim.left / n / n
            team.check(0)
            prim.take_in(row)
            links.append(prim.lightest())
            row = links.items[links.count - 1].head
    return links
