"""The spanning tree of a table by Prim's algorithm, in O(n²) time and without a second table."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove

from _fuzzyext.graph.links cimport UNILATERAL, Link, Links, Pairing
from _fuzzyext.pairs.relay cimport MOST_PARTS, Relay
from _fuzzyext.pairs.tables cimport Table, weigh
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport Nearest

cdef enum:
    PART = 1024  # the fewest points worth handing to another thread: about two microseconds


@cython.final
cdef class Prim(Relay):
    """Its arrays go by the points that are outside the tree, in ascending order.

    They are cut into *runs* of equal room, so that threads can share each step.
    """

    cdef Table table
    cdef Pairing pairing
    cdef const double[::1] divisors
    cdef Links links
    cdef int newest  # point of the tree
    cdef Py_ssize_t runs, room
    cdef Py_ssize_t[MOST_PARTS] left  # by run
    cdef int* points
    cdef int* source  # of the lightest link from the tree
    cdef double* best  # its weight
    cdef double* values  # of the newest point's row
    cdef double* forth  # their weights
    cdef int* places  # of the points that may get a lighter link
    cdef int* columns  # those points
    cdef double* back  # their values in the other direction

    cdef int lead(self) except -1 nogil:
        cdef Py_ssize_t outside, n = self.table.size
        cdef Nearest found
        for outside in range(n - 1, 0, -1):
            self.team.done = 1 - <double>outside * outside / n / n
            self.team.check(0)
            if self.runs == 1:  # so that a function's error gets through
                self.take_in(0, &found)
            else:
                self.share(self.runs, min(outside // PART, self.runs), &found)
            self.newest = self.points[found.index]
            self.links.append(Link(found.cost, found.cost, self.source[found.index], self.newest))
            self.remove(found.index)
        return 0

    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Nearest found, lightest = Nearest(INFINITY, -1)
        cdef Py_ssize_t run
        for run in range(start, stop):
            if self.left[run]:
                self.take_in(run, &found)
                if found.cost < lightest.cost:
                    lightest = found
        return lightest

    cdef int take_in(self, Py_ssize_t run, Nearest* lightest) except -1 nogil:
        """Weighs the links from the newest point to those of a run, and finds their lightest."""
        cdef Py_ssize_t k, at, first = run * self.room, left = self.left[run], end = first
        cdef const double* forth = self.forth
        cdef const double* best = self.best
        cdef bint either = self.pairing == UNILATERAL
        cdef int row = self.newest
        cdef double weight
        self.table.fetch(row, self.points + first, left, False, self.values + first)
        weigh(self.values + first, left, self.divisors[row], self.forth + first)
        # Columns are slow to read, and unless one arc is enough, a heavy arc rules its link out.
        for k in range(first, first + left):
            if either or forth[k] < best[k]:
                self.places[end], self.columns[end] = <int>k, self.points[k]
                self.back[end] = self.values[k]
                end += 1
        if end > first and not self.table.symmetric:
            self.table.fetch(row, self.columns + first, end - first, True, self.back + first)
        for at in range(first, end):
            k, weight = self.places[at], self.back[at] / self.divisors[self.columns[at]]
            weight = min(weight, forth[k]) if either else max(weight, forth[k])
            if weight < best[k]:
                self.best[k], self.source[k] = weight, row
        lightest[0] = kernels().linkage.least(best + first, left, NULL)
        lightest.index += first
        return 0

    cdef void remove(self, Py_ssize_t at) noexcept nogil:
        """The rest of its run closes up, so that rows are read in order."""
        cdef Py_ssize_t run = at // self.room
        self.left[run] -= 1
        cdef Py_ssize_t after = run * self.room + self.left[run] - at
        memmove(self.points + at, self.points + at + 1, after * sizeof(int))
        memmove(self.source + at, self.source + at + 1, after * sizeof(int))
        memmove(self.best + at, self.best + at + 1, after * sizeof(double))


def spanning_tree(Table table, divisors, Pairing pairing, call):
    """Two-way links. The arc from i to j weighs table[i, j] / divisors[i]."""
    cdef Arena arena = Arena()
    cdef Prim prim = Prim()
    cdef Py_ssize_t k, n = table.size
    prim.table, prim.pairing, prim.divisors, prim.links = table, pairing, divisors, Links()
    prim.team = Team(call, 1.0 * n * n if table.concurrent else 0)
    prim.runs = max(min(n // PART, 2 * prim.team.size, MOST_PARTS), 1) if prim.team.size > 1 else 1
    prim.room = (n + prim.runs - 1) // prim.runs
    prim.points = <int*>arena.take(n, sizeof(int))
    prim.source = <int*>arena.take(n, sizeof(int))
    prim.places = <int*>arena.take(n, sizeof(int))
    prim.columns = <int*>arena.take(n, sizeof(int))
    prim.best = <double*>arena.take(n, sizeof(double))
    prim.values = <double*>arena.take(n, sizeof(double))
    prim.forth = <double*>arena.take(n, sizeof(double))
    prim.back = <double*>arena.take(n, sizeof(double))
    for k in range(n - 1):
        prim.points[k], prim.best[k] = <int>k + 1, INFINITY
        prim.left[k // prim.room] += 1
    prim.links.reserve(n)
    prim.perform(prim.runs > 1)
    return prim.links
