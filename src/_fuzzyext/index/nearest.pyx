"""Each query's exact nearest reference point."""

import numpy as np

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.index.index cimport Desk, Index, Visit, next_visit, start_walk
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.tiles cimport Pair, choose, pair_at, sift, sift_again, worth_measuring
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.metric cimport finished
from _fuzzyext.simd.search_kernels cimport CODE_PANEL, LARGEST_LEAF, Limits, Sieve


@cython.final
cdef class Nearest(Job):
    cdef Index index
    cdef double ones[LARGEST_LEAF]
    cdef double zeros[LARGEST_LEAF]
    cdef double* limit  # by position: a query's raw distance so far, a little raised to admit ties
    cdef double[::1] distance  # by row, as is the next
    cdef int[::1] reference

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number
        cdef int leaf
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            leaf = self.index.tree.leaves[number]
            if self.index.nodes[leaf].start < self.index.border:
                self.search(leaf, worker)
        return 0

    cdef int search(self, int leaf, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Node own = self.index.nodes[leaf]
        cdef double loosest = INFINITY
        cdef Visit visit
        cdef int i
        start_walk(desk, self.index.partner(leaf), 0)
        while desk.depth:
            visit = next_visit(desk)
            if visit.bound >= loosest:
                continue
            if self.index.nodes[visit.node].right:
                self.index.descend(desk, leaf, visit.node, False)
            elif self.compare(desk, leaf, visit.node, loosest):
                self.index.team.check(worker)
                loosest = 0
                for i in range(own.start, own.stop):
                    loosest = max(loosest, self.limit[i])
        return 0

    cdef Py_ssize_t compare(self, Desk* desk, int leaf, int other, double loosest) noexcept nogil:
        cdef const double* ones = self.ones
        cdef const double* zeros = self.zeros
        cdef double* limit = self.limit + self.index.nodes[leaf].start
        cdef Sieve sieve = Sieve(
            Limits(ones, limit, limit), Limits(ones, zeros, zeros), 0, 0, False, 1, 0
        )
        choose(self.index, desk, &sieve, leaf, other, loosest)
        cdef Py_ssize_t k, found = sift(self.index, desk, &sieve, leaf, other, loosest)
        cdef int query, reference
        cdef double raw, distance
        cdef Pair pair
        if found and not desk.exact and worth_measuring(desk, found):
            found = sift_again(self.index, desk, &sieve, leaf, other)
        for k in range(found):
            pair = pair_at(desk, k)
            if pair.value[0] >= self.limit[pair.i]:
                continue
            raw = pair.value[0] if desk.exact else self.index.raw(desk, pair.i, pair.j)
            distance = finished(&self.index.metric, raw)
            query, reference = self.index.tree.order[pair.i], self.index.tree.order[pair.j]
            if distance < self.distance[query] or (
                distance == self.distance[query] and reference < self.reference[query]
            ):
                self.distance[query], self.reference[query] = distance, reference
                self.limit[pair.i] = raw * (1 + 1e-12) + 1e-300
        return found


def nearest_across(Index index, Py_ssize_t queries):
    """For each of the first rows, the nearest of the others (the lowest on ties), and how near."""
    cdef Arena arena = Arena()
    cdef Nearest job = Nearest()
    cdef Py_ssize_t i, padded = index.border + CODE_PANEL
    reference, distance = np.zeros(queries, np.int32), np.full(queries, INFINITY)
    job.index, job.reference, job.distance = index, reference, distance
    job.limit = <double*>arena.take(padded, sizeof(double))
    for i in range(padded):
        job.limit[i] = INFINITY
    for i in range(LARGEST_LEAF):
        job.ones[i], job.zeros[i] = 1, 0
    index.team.map(job, index.tasks(), 1.0)
    twins = index.twins[:queries]
    return reference[twins], distance[twins]
