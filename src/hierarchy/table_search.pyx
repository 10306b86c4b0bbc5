"""The spanning tree and the band of a table, in O(n²) time and without a second table."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove

from fuzzyext._core.band cimport Band
from fuzzyext._core.forest cimport Forest
from fuzzyext._core.links cimport UNILATERAL, Link, Links, Rule
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.tables cimport Table
from fuzzyext._core.threads cimport Job, Team

cdef enum:
    ROWS_PER_TASK = 16


@cython.final
cdef class TableSearch(Job):
    """The weight of the arc from i to j is sign * table[i, j] / divisors[i]."""

    cdef Arena arena
    cdef Table table
    cdef Team team
    cdef double sign
    cdef const double[::1] divisors
    cdef bint divides
    cdef int* order  # in which Prim's algorithm took the points
    cdef double* heights  # at which it took them
    cdef int* columns
    cdef double* rows  # two for each worker
    cdef void** bands

    def __init__(self, Table table, divisors, double sign, call):
        cdef Py_ssize_t n = table.size
        self.arena, self.table, self.sign = Arena(), table, sign
        self.team = Team(call, 2.0 * n * n if table.concurrent else 0)
        self.divides = divisors is not None
        if self.divides:
            self.divisors = divisors
        self.order = <int*>self.arena.take(n, sizeof(int))
        self.heights = <double*>self.arena.take(n, sizeof(double))
        self.columns = <int*>self.arena.take(n, sizeof(int))
        self.rows = <double*>self.arena.take(2 * n * self.team.size, sizeof(double))

    cdef inline void weigh(self, double* values, Py_ssize_t count, int row) noexcept nogil:
        cdef Py_ssize_t k
        cdef double divisor = self.divisors[row] if self.divides else 1
        if self.divides:
            for k in range(count):
                values[k] /= divisor
        elif self.sign < 0:
            for k in range(count):
                values[k] = -values[k]

    cdef int weigh_edges(self, int row, Py_ssize_t count, Rule rule) except -1 nogil:
        """Fills `rows` with the weights of the two-way links from this row to the first columns."""
        cdef double* forth = self.rows
        cdef double* back = self.rows + self.table.size
        cdef double a, b
        cdef Py_ssize_t k
        self.table.fetch(row, self.columns, count, False, forth)
        if self.table.symmetric:
            if not self.divides:
                self.weigh(forth, count, row)
                return 0
            for k in range(count):
                a, b = self.divisors[row], self.divisors[self.columns[k]]
                forth[k] /= max(a, b) if rule == UNILATERAL else min(a, b)
            return 0
        self.weigh(forth, count, row)
        self.table.fetch(row, self.columns, count, True, back)
        for k in range(count):
            b = back[k] / self.divisors[self.columns[k]] if self.divides else back[k] * self.sign
            forth[k] = min(forth[k], b) if rule == UNILATERAL else max(forth[k], b)
        return 0

    def spanning_tree(self, Rule rule, double share):
        """Prim's algorithm. It is this `share` of the call's work."""
        cdef Py_ssize_t k, at, left, n = self.table.size
        cdef double* best = <double*>self.arena.take(n, sizeof(double))
        cdef int* source = <int*>self.arena.take(n, sizeof(int))
        cdef const double* weights = self.rows
        cdef Links links = Links()
        cdef double least
        cdef int row = 0
        links.reserve(n)
        with nogil:
            for k in range(n - 1):
                self.columns[k], best[k] = <int>k + 1, INFINITY
            self.order[0], self.heights[0] = 0, -INFINITY
            for left in range(n - 1, 0, -1):
                self.team.done = share * (1 - <double>left * left / n / n)
                self.team.check(0)
                self.weigh_edges(row, left, rule)
                least, at = INFINITY, 0
                for k in range(left):
                    if weights[k] < best[k]:
                        best[k], source[k] = weights[k], row
                    if best[k] < least:
                        least, at = best[k], k
                row = self.columns[at]
                links.append(Link(least, least, source[at], row))
                self.order[n - left], self.heights[n - left] = row, least
                # Closing the gap keeps the columns ascending, so each row is read in order.
                memmove(self.columns + at, self.columns + at + 1, (left - at - 1) * sizeof(int))
                memmove(source + at, source + at + 1, (left - at - 1) * sizeof(int))
                memmove(best + at, best + at + 1, (left - at - 1) * sizeof(double))
        return links

    def band(self, Forest forest):
        """The one-way links that matter beside the spanning tree, which must have been found."""
        cdef Py_ssize_t k, n = self.table.size
        cdef list bands = [Band(forest, True) for _ in range(self.team.size)]
        cdef Links links = Links()
        self.bands = <void**>self.arena.take(self.team.size, sizeof(void*))
        for k in range(self.team.size):
            self.bands[k] = <void*>bands[k]
        for k in range(n):
            self.columns[k] = <int>k
        self.team.map(self, (n + ROWS_PER_TASK - 1) // ROWS_PER_TASK, 1.0)
        while bands:
            (<Band>bands.pop()).export(links)
        return links

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t n = self.table.size
        cdef double* weights = self.rows + 2 * n * worker
        cdef int row
        for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, n)):
            self.table.fetch(row, self.columns, n, False, weights)
            self.weigh(weights, n, row)
            self.scan(row, weights, <Band>self.bands[worker])
        return 0

    cdef int scan(self, int row, const double* weights, Band band) except -1 nogil:
        """In Prim's order, two points share a class from the greatest height between them on.

        So going outward from the row, `known` is a weight from which it reaches the next point.
        """
        cdef Py_ssize_t at, own = 0
        cdef double known = -INFINITY
        while self.order[own] != row:
            own += 1
        for at in range(own + 1, self.table.size):
            known = max(known, self.heights[at])
            if weights[self.order[at]] < known:
                known = weights[self.order[at]]
                band.offer(Link(INFINITY, known, row, self.order[at]))
        known = -INFINITY
        for at in range(own - 1, -1, -1):
            known = max(known, self.heights[at + 1])
            if weights[self.order[at]] < known:
                known = weights[self.order[at]]
                band.offer(Link(INFINITY, known, row, self.order[at]))
        return 0
