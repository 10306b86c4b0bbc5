"""Joins the close pairs of wide Euclidean rows, nearly all of which their sketches rule out.

A pair meets four tests, each dearer than the one before, and each but the last a lower bound:

1. The first coordinates of one sketch, against the box of the other's leaf.
2. The leading coordinates of both, in a product of 16-bit integers.
3. The whole sketches.
4. The exact distance, unless the two are joined already.
"""

import numpy as np

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t
from libc.string cimport memcpy

from _fuzzyext.groups.joining cimport Joining
from _fuzzyext.groups.shared_sets cimport apart, join
from _fuzzyext.groups.sketch cimport LONGEST
from _fuzzyext.index.boxes cimport box_bound
from _fuzzyext.index.kdtree cimport Node, build_tree
from _fuzzyext.rows.source cimport Source, pack, read_row, source_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, Metric, metric_of, panels_for
from _fuzzyext.simd.sketch_kernels cimport STRIP, place_in_strips
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    BOXED = 12  # coordinates; the tree seldom splits a later one, so its range rules nothing out
    LEAF = 512  # its strips fit the first cache, and testing a row costs little beside its product
    BATCH = 64  # rows whose pairs are listed at once
    AHEAD = 8  # pairs, whose sketches are fetched while others are tested
    # The last word of an empty place in a strip. No product and no limit makes up for it.
    NEVER = -4 * LONGEST * LONGEST


cdef inline int32_t squared_gap(
    const int16_t* a, const int16_t* b, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t k
    cdef int32_t total = 0
    cdef int16_t gap
    for k in range(count):
        gap = a[k] - b[k]
        total += gap * gap
    return total


@cython.final
cdef class SketchJoining(Joining):
    cdef Source source
    cdef double limit
    cdef const int16_t[:, ::1] sketches  # by row
    cdef int32_t sketch_limit
    cdef Py_ssize_t words  # of leading coordinates
    cdef Metric boxed  # of the tree's coordinates
    cdef Py_ssize_t* slot  # by node: the place of a leaf's first point in the next two
    cdef double* panels  # the tree's coordinates
    cdef int32_t* strips
    cdef int* pairs  # for each worker, as is the next
    cdef double* rooms  # to read two rows

    cdef int lay_out(self) except -1:
        cdef Py_ssize_t number, slots = 0
        cdef Laying job = Laying()
        cdef Node node
        self.slot = <Py_ssize_t*>self.arena.take(self.tree.node_count, sizeof(Py_ssize_t))
        for number in range(self.tree.leaf_count):
            node = self.tree.nodes[self.tree.leaves[number]]
            self.slot[self.tree.leaves[number]] = slots
            slots += (node.stop - node.start + STRIP - 1) & -STRIP
        self.panels = <double*>self.arena.take(slots * BOXED, sizeof(double))
        self.strips = <int32_t*>self.arena.zeros(slots * (self.words + 1), sizeof(int32_t))
        self.pairs = <int*>self.arena.take(self.team.size * BATCH * LEAF, sizeof(int))
        self.rooms = <double*>self.arena.take(self.team.size * 2 * self.source.room, sizeof(double))
        job.joining = self
        return self.team.map(job, self.tree.leaf_count)

    cdef inline int32_t* strips_of(self, int leaf) noexcept nogil:
        return self.strips + self.slot[leaf] * (self.words + 1)

    cdef inline const int16_t* sketch_at(self, Py_ssize_t position) noexcept nogil:
        return &self.sketches[self.tree.order[position], 0]

    cdef void lay_leaf(self, int leaf, int worker) noexcept nogil:
        cdef Node node = self.tree.nodes[leaf]
        cdef Py_ssize_t i, k, count = node.stop - node.start
        cdef const int16_t* sketch
        cdef int32_t* words
        cdef int32_t square
        pack(
            &self.tree.source, self.tree.order, node.start, count, self.tree.room(worker),
            self.panels + self.slot[leaf] * BOXED,
        )
        for i in range((count + STRIP - 1) & -STRIP):
            words = self.strips_of(leaf) + place_in_strips(i, self.words)
            if i >= count:
                words[self.words * STRIP] = NEVER
                continue
            sketch, square = self.sketch_at(node.start + i), 0
            for k in range(self.words):
                memcpy(words + k * STRIP, sketch + 2 * k, sizeof(int32_t))
                square += sketch[2 * k] * sketch[2 * k] + sketch[2 * k + 1] * sketch[2 * k + 1]
            words[self.words * STRIP] = -(square // 2)  # rounded towards letting a pair pass

    cdef bint may_touch(self, int leaf, int node, int worker) noexcept nogil:
        return self.sketch_limit >= box_bound(
            &self.boxed, self.tree.box(leaf), self.tree.box(node), False, NULL
        )

    cdef int compare(self, int rows, int columns, int64_t settled, int worker) except -1 nogil:
        cdef double bounds[LEAF]
        cdef int chosen[LEAF + PANEL]
        cdef int* pairs = self.pairs + worker * BATCH * LEAF
        cdef Node own = self.tree.nodes[rows], other = self.tree.nodes[columns]
        cdef Py_ssize_t found, first = 0, count = own.stop - own.start
        kernels().search.box_bounds(
            &self.boxed, self.panels + self.slot[rows] * BOXED, panels_for(count),
            self.tree.box(columns), False, NULL, bounds,
        )
        count = kernels().search.select(bounds, count, self.sketch_limit + 1.0, False, chosen)
        count = self.drop_settled(rows, settled, chosen, count)
        while first < count and not self.are_joined(rows, columns):
            # |a - b|² ≤ limit when a·b - |a|²/2 - |b|²/2 ≥ -limit/2.
            found = kernels().sketch.close_pairs(
                self.strips_of(rows), chosen + first, min(count - first, BATCH),
                self.strips_of(columns), other.stop - other.start, self.words,
                (self.sketch_limit + 1) // 2, pairs,
            )
            self.join_close(pairs, found, own.start, other.start, worker)
            first += BATCH
        return 0

    cdef int join_close(
        self, int* pairs, Py_ssize_t count, int first_row, int first_column, int worker
    ) except -1 nogil:
        cdef Py_ssize_t k
        cdef int i, j
        for k in range(count):
            if k + AHEAD < count:
                prefetch(self.sketch_at(first_column + (pairs[k + AHEAD] & 0xFFFF)))
            i, j = first_row + (pairs[k] >> 16), first_column + (pairs[k] & 0xFFFF)
            if (first_row == first_column and i >= j) or not apart(self.sets, i, j):
                continue
            if self.sketch_limit >= squared_gap(
                self.sketch_at(i), self.sketch_at(j), self.sketches.shape[1]
            ):
                self.team.check(worker)
                if self.raw(i, j, worker) <= self.limit:
                    join(self.sets, i, j)
        return 0

    cdef double raw(self, int i, int j, int worker) noexcept nogil:
        cdef double* room = self.rooms + 2 * worker * self.source.room
        cdef const double* a = read_row(&self.source, self.tree.order[i], room)
        cdef const double* b = read_row(&self.source, self.tree.order[j], room + self.source.room)
        cdef Py_ssize_t k
        cdef double total = 0
        for k in range(self.source.features):
            total += (a[k] - b[k]) * (a[k] - b[k])
        return total


@cython.final
cdef class Laying(Job):
    cdef SketchJoining joining

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        self.joining.lay_leaf(self.joining.tree.leaves[task], worker)
        return 0


def sets_of_sketches(
    points, double limit, sketches, int32_t sketch_limit, Py_ssize_t leading, int border, call
):
    """The shared sets, by position, that raw distances up to the limit join; and each one's row.

    `leading` is even. With a `border`, close pairs on one side of that row may be missed.
    """
    cdef SketchJoining job = SketchJoining()
    cdef Py_ssize_t n = len(sketches)
    coordinates = sketches[:, :BOXED].astype(np.float32)
    job.arena, job.team = Arena(), Team(call, n * (200 + n / 50.0))
    job.source, job.limit, job.border, job.group = source_of(points.rows), limit, border, 1
    job.sketches, job.sketch_limit, job.words = sketches, sketch_limit, leading // 2
    job.boxed = metric_of(points)
    job.boxed.features = BOXED
    job.tree = build_tree(source_of(coordinates), NULL, n, LEAF, border, job.team)
    job.lay_out()
    return job.join_all(), np.array(<int[:n]>job.tree.order)
