"""The exact k nearest neighbours of all points: the order in which leaves are searched."""

import numpy as np

cimport cython

from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.neighbours cimport (
    EXACT, Seeker, compare, find_neighbours, open_lists, radius_of, take_up,
)
from _fuzzyext.index.rounds cimport Rounds
from _fuzzyext.pairs.shortlists cimport Shortlists, lists_from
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

    cdef int meet(self, int leaf, int other, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Shortlists lists = lists_from(self.lists, self.index.nodes[leaf].start)
        cdef Seeker a, b
        if leaf == other:
            a.leaf, a.lists, a.effort, a.labels = leaf, lists, EXACT, NULL
            open_lists(self.index, desk, &a, leaf)
            return 0
        take_up(self.index, &a, leaf, lists, EXACT)
        take_up(self.index, &b, other, lists_from(self.lists, self.index.nodes[other].start), EXACT)
        cdef double radius = max(radius_of(self.index, &a), radius_of(self.index, &b))
        if self.index.visit(desk, leaf, other, False).bound < radius:
            compare(self.index, desk, &a, other, &b, radius)
        return 0


def k_nearest(Index index, Py_ssize_t k):
    """For each position, the positions of the k nearest others, and their distances.

    With two sets of points, for those of the first among those of the second. There must be k.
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
        sweeping.play(index, 1.0)
    with nogil:
        kernels().distance.finish(&index.metric, lists.raw, count * k, lists.raw)
    return positions, distances
