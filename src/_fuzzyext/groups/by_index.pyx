"""Joins the close pairs of an index, for any metric and any kind of rows."""

cimport cython
from libc.math cimport INFINITY, nextafter
from libc.stdint cimport int64_t

from _fuzzyext.groups.joining cimport Joining
from _fuzzyext.groups.shared_sets cimport apart, join
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.tiles cimport Pair, choose, measure, pair_at, sift, worth_measuring
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.search_kernels cimport CODE_PANEL, LARGEST_LEAF, Limits, Sieve

cdef enum:
    LONE_PAIR_COST = 4  # a pair measured alone, against one of several that are measured together


@cython.final
cdef class IndexJoining(Joining):
    cdef Index index
    cdef double too_far  # the least raw distance that joins nothing
    cdef Sieve sieve  # passes all that is below it
    cdef double scales[LARGEST_LEAF + CODE_PANEL]
    cdef double ones[LARGEST_LEAF + CODE_PANEL]

    def __init__(self, Index index, double limit):
        cdef Py_ssize_t k
        self.arena, self.index, self.too_far = Arena(), index, nextafter(limit, INFINITY)
        self.team, self.tree = index.team, index.tree
        self.border, self.group = index.border, index.group
        for k in range(LARGEST_LEAF + CODE_PANEL):
            self.scales[k], self.ones[k] = self.too_far, 1
        cdef Limits limits = Limits(&self.scales[0], &self.ones[0], &self.ones[0])
        self.sieve = Sieve(limits, limits, 1, 1, False, self.too_far, 1)

    cdef bint may_touch(self, int leaf, int node, int worker) noexcept nogil:
        return self.index.visit(self.index.desks[worker], leaf, node, False).bound < self.too_far

    cdef int compare(self, int rows, int columns, int64_t settled, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        choose(self.index, desk, &self.sieve, rows, columns, self.too_far)
        desk.tile.rows = self.drop_settled(rows, settled, desk.chosen, desk.tile.rows)
        cdef Py_ssize_t found = sift(self.index, desk, &self.sieve, rows, columns, self.too_far)
        if found and not desk.exact:
            if self.join_candidates(desk, found):
                return 0
            measure(self.index, desk, rows, self.index, columns)
            found = kernels().search.sift(&self.sieve, &desk.tile, desk.pairs)
        cdef Py_ssize_t k
        cdef Pair pair
        # One close pair is enough to join two leaves that are each one class.
        if found and self.is_united(rows) and self.is_united(columns):
            found = 1
        for k in range(found):
            pair = pair_at(desk, k)
            if pair.i < pair.j or rows != columns:
                join(self.sets, pair.i, pair.j)
        return 0

    cdef bint join_candidates(self, Desk* desk, Py_ssize_t count) noexcept nogil:
        """Measures the pairs that the filter passed. Gives up if the whole tile is cheaper."""
        cdef Py_ssize_t k, misses = 0
        cdef Pair pair
        for k in range(count):
            pair = pair_at(desk, k)
            if not apart(self.sets, pair.i, pair.j):
                continue
            if self.index.raw(desk, pair.i, pair.j) < self.too_far:
                join(self.sets, pair.i, pair.j)
                continue
            misses += 1
            if worth_measuring(desk, LONE_PAIR_COST * misses):
                return False
        return True


def sets_of_index(Index index, double limit):
    """The shared sets, by position, that raw distances up to the limit join."""
    return IndexJoining(index, limit).join_all()
