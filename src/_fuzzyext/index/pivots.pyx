"""Each point's roughly nearest pivot: in many dimensions, a better guide to groups than a box."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from _fuzzyext.index.filter cimport Filter
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.runtime.grid cimport parts
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.codes cimport CODE_LINE, code_of
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Factors, Ranked, tag_of


@cython.final
cdef class Assigning(Job):
    """With one anchor, the pivots' codes can be gathered and multiplied as if they were leaves."""

    cdef Index index
    cdef int32_t* codes
    cdef double[::1] unit, square  # by pivot
    cdef double[::1] least  # by position, as is the next
    cdef int[::1] nearest

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t group
        for group in range(parts(self.unit.shape[0], LARGEST_LEAF)):
            self.index.team.check(worker)
            self.compare(
                self.index.desks[worker], group * LARGEST_LEAF, self.index.tree.leaves[task]
            )
        return 0

    cdef void compare(self, Desk* desk, Py_ssize_t first, int leaf) noexcept nogil:
        cdef Py_ssize_t i, start = self.index.nodes[leaf].start
        cdef const double* squares = self.index.filter.square + self.index.filter.coded[leaf].slot
        cdef Factors pivots = Factors(
            code_of(self.codes, first, self.index.filter.format.words), &self.unit[first],
            &self.square[first],
        )
        cdef Ranked ranked
        desk.tile.rows = min(self.unit.shape[0] - first, LARGEST_LEAF)
        desk.tile.columns = self.index.size(leaf)
        for i in range(desk.tile.rows):
            desk.chosen[i] = <int>i
        kernels().search.product(
            pivots, self.index.filter.factors(leaf, squares), &self.index.filter.format, 1,
            &desk.tile, NULL, <int32_t*>desk.panel, NULL,
        )
        for i in range(desk.tile.columns):
            if i % PANEL == 0:
                kernels().search.rank(&desk.tile, i, 1, &ranked)
            if ranked.keys[0][i % PANEL] < self.least[start + i]:
                self.least[start + i] = ranked.keys[0][i % PANEL]
                self.nearest[start + i] = <int>first + tag_of(ranked.keys[0][i % PANEL])


def suits_pivots(Index index):
    return index.filter is not None and index.filter.anchor_count == 1


def nearest_pivots(Index index, const int[::1] pivots):
    """For each position, a place among these positions. The index must suit pivots."""
    cdef Arena arena = Arena()
    cdef Assigning job = Assigning()
    cdef Filter coded = index.filter
    cdef Py_ssize_t p, k, slot, count = pivots.shape[0], words = coded.format.words
    cdef int leaf
    job.index, job.unit, job.square = index, np.empty(count), np.empty(count)
    job.codes = <int32_t*>arena.take((count + CODE_LINE) * words, sizeof(int32_t))
    for p in range(count):
        leaf = 0
        while index.nodes[leaf].right:
            leaf = leaf + 1 if pivots[p] < index.nodes[leaf + 1].stop else index.nodes[leaf].right
        slot = coded.coded[leaf].slot + pivots[p] - index.nodes[leaf].start
        job.unit[p], job.square[p] = coded.unit[slot], coded.square[slot]
        for k in range(0, words * CODE_LINE, CODE_LINE):
            code_of(job.codes, p, words)[k] = code_of(coded.codes, slot, words)[k]
    job.least = np.full(index.tree.count, INFINITY)
    job.nearest = nearest = np.empty(index.tree.count, np.int32)
    index.team.map(job, index.tree.leaf_count)
    return nearest
