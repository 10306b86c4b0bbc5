"""The exact nearest and farthest points, from a survey's lists.

Listed points are measured, best first, until a bound shows that the next cannot matter. A point
whose list runs out first is *in doubt*. Such points are then put together in a new index, where the
ordinary search passes over every two leaves that hold none of them.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.survey cimport Survey, floor_of
from _fuzzyext.index.tiles cimport SIDE_BY_SIDE, measure_from
from _fuzzyext.pairs.shortlists cimport Shortlists, empty_lists, limit_of, offer
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.search_kernels cimport tag_of
from _fuzzyext.simd.survey_kernels cimport Keeper, below, keys_of

from _fuzzyext.index.farthest_pairs import PairSearch
from _fuzzyext.index.nearest import k_nearest


cdef class Settling(Job):
    """Both searches look for least values: raw distances, or for the farthest minus those."""

    cdef Index index
    cdef Keeper keeper
    cdef double[::1] limits  # by position, the value that a point must be below to matter

    cdef double take(self, int i, int j, double raw) noexcept nogil:
        """Takes in a measured pair, and returns the new limit of i."""
        return INFINITY

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef int i, leaf = self.index.tree.leaves[task]
        for i in range(self.index.nodes[leaf].start, self.index.nodes[leaf].stop):
            self.index.team.check(worker)
            self.limits[i] = self.settle(self.index.desks[worker], i)
        return 0

    cdef double settle(self, Desk* desk, int i) noexcept nogil:
        cdef const double* keys = keys_of(&self.keeper, i)
        cdef int others[SIDE_BY_SIDE]
        cdef double raws[SIDE_BY_SIDE]
        cdef double limit = INFINITY
        cdef Py_ssize_t k, count, done = 0
        while True:
            count = 0
            while count < min(SIDE_BY_SIDE, self.keeper.width - done):
                if below(keys[done + count]) >= limit:
                    break
                others[count] = tag_of(keys[done + count])
                count += 1
            if not count:
                return limit
            measure_from(self.index, desk, i, others, count, raws)
            for k in range(count):
                limit = self.take(i, others[k], raws[k])
            done += count

    cdef object in_doubt(self, Survey survey, Keeper keeper):
        """Settles all points, and returns a mask of those that are in doubt."""
        cdef Py_ssize_t i, count = survey.index.tree.count
        self.index, self.keeper, self.limits = survey.index, keeper, np.full(count, INFINITY)
        self.index.team.map(self, self.index.tree.leaf_count, 1.0)
        mask = np.empty(count, np.uint8)
        cdef unsigned char[::1] doubtful = mask
        for i in range(count):
            doubtful[i] = floor_of(&keeper, i) < self.limits[i]
        return mask.view(bool)


@cython.final
cdef class Nearest(Settling):
    cdef Shortlists lists

    cdef double take(self, int i, int j, double raw) noexcept nogil:
        offer(&self.lists, i, raw, j)
        return limit_of(&self.lists, i)


@cython.final
cdef class Farthest(Settling):
    cdef double take(self, int i, int j, double raw) noexcept nogil:
        self.limits[i] = min(self.limits[i], -raw)
        return self.limits[i]


def surveyed_nearest(Survey survey, Py_ssize_t k):
    """As `k_nearest`. The near lists must have at least k points."""
    cdef Index index = survey.index
    cdef Nearest job = Nearest()
    cdef Py_ssize_t count = index.tree.count
    positions, distances = np.empty((count, k), np.int32), np.empty((count, k))
    cdef int[:, ::1] who = positions
    cdef double[:, ::1] raw = distances
    job.lists = Shortlists(k, &raw[0, 0], &who[0, 0], &index.metric, index.tree.order)
    empty_lists(&job.lists, count)
    doubtful = job.in_doubt(survey, survey.near)
    kernels().distance.finish(&index.metric, job.lists.raw, count * k, job.lists.raw)
    if doubtful.any():
        moved = doubtful.argsort(kind="stable")
        again = doubtful[moved]
        ceilings = np.where(doubtful, job.limits, 0)[moved]
        nearest, found = k_nearest(index.rearranged(moved), k, ceilings)
        positions[doubtful], distances[doubtful] = moved[nearest[again]], found[again]
    return positions, distances


def surveyed_farthest(Survey survey):
    """Each position's greatest distance. It frees the far lists."""
    cdef Index index = survey.index
    cdef Farthest job = Farthest()
    doubtful = job.in_doubt(survey, survey.far)
    survey.far, survey.far_arena = Keeper(0, NULL, NULL), None
    result = np.negative(job.limits)
    cdef double[::1] raw = result
    if doubtful.any():
        moved = doubtful.argsort(kind="stable")
        records = np.where(doubtful, result, INFINITY)[moved]  # nothing beats an infinite one
        PairSearch(index.rearranged(moved), records, False).search()
        result[doubtful] = records[doubtful[moved]]
    kernels().distance.finish(&index.metric, &raw[0], raw.shape[0], &raw[0])
    return result
