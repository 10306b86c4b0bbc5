"""The exact k nearest neighbours of all points: the order in which leaves are searched."""

import numpy as np

cimport cython

from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.neighbours cimport (
    EXACT, Seeker, compare, find_neighbours, open_lists, radius_of, take_up,
)
from _fuzzyext.index.rounds cimport Rounds
from _fuzzyext.pairs.shortlists cimport Shortlists, empty_lists, lists_from
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels


@cython.final
cdef class Walking(Job):
    """Where boxes prune, or with two sets of points, each leaf searches for itself."""

    cdef Index index
    cdef Shortlists lists

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number
        cdef Shortlists lists
        cdef int leaf, start
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            leaf = self.index.tree.leaves[number]
            start = self.index.nodes[leaf].start
            if not self.index.border or start < self.index.border:
                lists = lists_from(self.lists, start)
                find_neighbours(self.index, leaf, lists, EXACT, NULL, worker)
        return 0


@cython.final
cdef class Sweeping(Rounds):
    """Elsewhere each pair of leaves is compared once, for both of them."""

    cdef Shortlists lists
    cdef const double* ceilings  # or NULL

    cdef double resume(self, Seeker* seeker, int leaf) noexcept nogil:
        """Readies a leaf's seeker, and returns its radius."""
        cdef Py_ssize_t i, start = self.index.nodes[leaf].start
        take_up(self.index, seeker, leaf, lists_from(self.lists, start), EXACT)
        for i in range(self.index.size(leaf) if self.ceilings else 0):
            seeker.limits[i] = min(seeker.limits[i], self.ceilings[start + i])
        return radius_of(self.index, seeker)

    cdef int meet(self, int leaf, int other, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Shortlists lists = lists_from(self.lists, self.index.nodes[leaf].start)
        cdef Seeker a, b
        if leaf == other:
            empty_lists(&lists, self.index.size(leaf))
            if self.resume(&a, leaf):
                open_lists(self.index, desk, &a, leaf)
            return 0
        cdef double radius = max(self.resume(&a, leaf), self.resume(&b, other))
        if self.index.visit(desk, leaf, other, False).bound < radius:
            compare(self.index, desk, &a, other, &b, radius)
        return 0


def k_nearest(Index index, Py_ssize_t k, const double[::1] ceilings=None):
    """For each position, the positions of the k nearest others, and their distances.

    With two sets of points, for those of the first among those of the second. There must be k.
    `ceilings` may spare work: raw distances below which each position is known to have its k, or 0
    where its result is not wanted.
    """
    cdef Py_ssize_t count = index.border or index.tree.count
    positions, distances = np.empty((count, k), np.int32), np.empty((count, k))
    if not k:
        return positions, distances
    cdef int[:, ::1] who = positions
    cdef double[:, ::1] raw = distances
    cdef Shortlists lists = Shortlists(k, &raw[0, 0], &who[0, 0], &index.metric, index.tree.order)
    cdef Walking walking = Walking()
    cdef Sweeping sweeping = Sweeping()
    index.team.done = 0
    if index.prunes or index.border:
        walking.index, walking.lists = index, lists
        index.team.map(walking, index.tasks(), 1.0)
    else:
        sweeping.lists = lists
        if ceilings is not None:
            sweeping.ceilings = &ceilings[0]
        sweeping.play(index, 1.0)
    with nogil:
        kernels().distance.finish(&index.metric, lists.raw, count * k, lists.raw)
    return positions, distances
