"""The row maxima M: each point's exact distance to its farthest point."""

import numpy as np

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t

from fuzzyext._core.boxes cimport box_bound
from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.filter cimport UPPER
from fuzzyext._core.index cimport (
    LARGEST_LEAF, Desk, Index, Visit, next_visit, plan_visits, start_walk, worth_measuring,
)
from fuzzyext._core.kdtree cimport Node
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.metric cimport PANEL, ROOT, SQUARES, Metric, finished, panels_for
from fuzzyext._core.search_kernels cimport Tile
from fuzzyext._core.threads cimport Job, atomic_read, atomic_replace

cdef Metric EUCLIDEAN = Metric(SQUARES, ROOT, 1, 2)

# Doubles that are not negative order like their bits, so a maximum is an integer atomic.
ctypedef union Word:
    double value
    int64_t bits


cdef class Farthest(Job):
    """Holds the greatest raw distance so far: one for each position, or one for all."""

    cdef Index index
    cdef int64_t* records
    cdef Py_ssize_t step  # 0 when there is one record

    @cython.final
    cdef inline double load(self, int leaf, double* best) noexcept nogil:
        """Copies the leaf's records, and returns the least."""
        cdef Py_ssize_t i, start = self.index.nodes[leaf].start, count = self.index.size(leaf)
        cdef double least = INFINITY
        cdef Word word
        for i in range(panels_for(count) * PANEL):
            word.bits = atomic_read(self.records + (start + min(i, count - 1)) * self.step)
            best[i] = word.value
            least = min(least, word.value)
        return least

    @cython.final
    cdef inline void publish(self, Py_ssize_t position, double raw) noexcept nogil:
        cdef int64_t* record = self.records + position * self.step
        cdef int64_t old = atomic_read(record)
        cdef Word word
        word.value = raw
        while old < word.bits and not atomic_replace(record, old, word.bits):
            old = atomic_read(record)


@cython.final
cdef class Radii(Job):
    """Each point's distance to the centre of the root's box, and each node's greatest."""

    cdef Index index
    cdef double* centre  # as a box
    cdef double* of_point
    cdef double* of_node

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Py_ssize_t number, i, group = self.index.group
        cdef double greatest
        cdef int leaf
        for number in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
            leaf, greatest = self.index.tree.leaves[number], 0
            self.index.bound_points(desk, leaf, self.centre, False)
            kernels().distance.finish(
                &EUCLIDEAN, desk.bounds, self.index.size(leaf),
                self.of_point + self.index.nodes[leaf].start,
            )
            for i in range(self.index.size(leaf)):
                greatest = max(greatest, desk.bounds[i])
            self.of_node[leaf] = sqrt(greatest)
        return 0


@cython.final
cdef class TreeSearch(Farthest):
    """Each leaf walks the tree, farthest box first.

    Corners of boxes overshoot, worst on a circle or a sphere. For Euclidean points x and y,
    measured from the centre, two more bounds hold: |x - y| ≤ |x| + |y|, and the parallelogram law
    |x - y|² = 2|x|² + 2|y|² - |x + y|², where |x + y| is at least the gap from y to the box of -x.
    """

    cdef Radii radii  # None for other metrics
    cdef double slack

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, group = self.index.group
        for number in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
            self.search(self.index.tree.leaves[number], worker)
        return 0

    cdef int search(self, int leaf, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef double best[LARGEST_LEAF]
        cdef double least = self.load(leaf, best), least_radius = -1
        cdef Py_ssize_t i, tiles = 0, count = self.index.size(leaf)
        cdef Visit visit
        cdef int right
        if self.radii is not None:
            self.mirror(leaf, desk.box)
        start_walk(desk, self.index.partner(leaf), INFINITY)
        while desk.depth:
            visit = next_visit(desk)
            right = self.index.nodes[visit.node].right
            if visit.bound <= least:
                continue
            if self.radii is not None and self.radii.of_node[visit.node] <= least_radius:
                continue
            if right:
                plan_visits(
                    desk, self.visit(desk, leaf, visit.node + 1), self.visit(desk, leaf, right), True
                )
            elif self.choose_rows(desk, leaf, visit.node, least, least_radius):
                self.index.measure(desk, leaf)
                kernels().search.raise_to_column_maxima(&desk.tile, best)
                least = INFINITY
                for i in range(count):
                    least = min(least, best[i])
                if self.radii is not None:
                    least_radius = self.radius_to_beat(desk, leaf, best)
                tiles += 1
                if tiles % 16 == 0:
                    self.index.team.check(worker)
        for i in range(count):
            if self.step:
                (<double*>self.records)[self.index.nodes[leaf].start + i] = best[i]
            else:
                self.publish(0, best[i])
        return 0

    cdef void mirror(self, int leaf, double* out) noexcept nogil:
        """The leaf's box reflected through the centre, widened by the rounding of doing so."""
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef const double* box = self.index.tree.box(leaf)
        cdef double twice, margin
        for k in range(features):
            twice = 2 * self.radii.centre[k]
            margin = 2 * DBL_EPSILON * (fabs(twice) + fabs(box[k]) + fabs(box[features + k]))
            out[k] = twice - box[features + k] - margin
            out[features + k] = twice - box[k] + margin

    cdef inline Visit visit(self, Desk* desk, int leaf, int node) noexcept nogil:
        cdef Visit visit = self.index.visit(desk, leaf, node, True)
        cdef double a, b, gap
        if self.radii is not None:
            a, b = self.radii.of_node[leaf], self.radii.of_node[node]
            gap = box_bound(&self.index.metric, desk.box, self.index.tree.box(node), False, NULL)
            visit.bound = min(visit.bound, 2 * (a * a + b * b) * self.slack - gap)
        return visit

    cdef double radius_to_beat(self, Desk* desk, int leaf, const double* best) noexcept nogil:
        """A point no farther than this from the centre beats none of the leaf's records."""
        cdef const double* radius = self.radii.of_point + self.index.nodes[leaf].start
        cdef Py_ssize_t i, count = self.index.size(leaf)
        cdef double least = INFINITY, shrink = 1 / self.slack
        kernels().distance.finish(&EUCLIDEAN, best, count, desk.bounds)
        for i in range(count):
            least = min(least, desk.bounds[i] * shrink - radius[i])
        return least

    cdef bint choose_rows(
        self, Desk* desk, int leaf, int other, double least, double least_radius
    ) noexcept nogil:
        cdef Py_ssize_t r, kept = 0
        self.index.bound_points(desk, other, self.index.tree.box(leaf), True)
        desk.tile.rows = kernels().search.select(
            desk.bounds, self.index.size(other), least, True, self.index.nodes[other].start,
            desk.positions,
        )
        if self.radii is not None:
            for r in range(desk.tile.rows):
                desk.positions[kept] = desk.positions[r]
                kept += self.radii.of_point[desk.positions[r]] > least_radius
            desk.tile.rows = kept
        return desk.tile.rows > 0


@cython.final
cdef class PairSearch(Farthest):
    """Where little can be pruned, each pair of leaves is compared once, for both of them."""

    cdef bint warming_up  # first each leaf meets one far leaf, so that pruning can start

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef int other, leaf = self.index.tree.leaves[task]
        cdef Node partner = self.index.nodes[self.index.partner(leaf)]
        cdef Py_ssize_t number
        if self.warming_up:
            other = self.index.partner(leaf)
            while self.index.nodes[other].right:
                desk.depth = 0
                self.index.descend(desk, leaf, other, True)
                other = next_visit(desk).node
            self.compare(desk, leaf, other)
            return 0
        for number in range(task, self.index.tree.leaf_count):
            other = self.index.tree.leaves[number]
            if partner.start <= self.index.nodes[other].start < partner.stop:
                self.index.team.check(worker)
                self.compare(desk, leaf, other)
        return 0

    cdef void compare(self, Desk* desk, int rows, int columns) noexcept nogil:
        cdef double row_best[LARGEST_LEAF]
        cdef double column_best[LARGEST_LEAF]
        cdef double least = min(self.load(rows, row_best), self.load(columns, column_best))
        if self.index.visit(desk, rows, columns, True).bound <= least:
            return
        if self.index.filter is not None:
            if self.index.filter.prepare(rows, columns, UPPER, &desk.bases) <= least:
                return
            self.index.estimate(desk, rows, columns)
            if self.update(desk, rows, columns, row_best, column_best, False):
                return
        self.index.choose_all(desk, rows)
        self.index.measure(desk, columns)
        self.update(desk, rows, columns, row_best, column_best, True)

    cdef bint update(
        self, Desk* desk, int rows, int columns, const double* row_best,
        const double* column_best, bint exact,
    ) noexcept nogil:
        """Raises both leaves' records from the tile. Gives up if its bounds leave too much."""
        cdef Tile* tile = &desk.tile
        cdef int i, top = self.index.nodes[rows].start, left = self.index.nodes[columns].start
        cdef Py_ssize_t measured = 0
        kernels().search.row_maxima(tile, desk.bounds)
        for i in range(tile.rows):
            if desk.bounds[i] > row_best[i]:
                if exact:
                    self.publish(top + i, desk.bounds[i])
                    continue
                measured += self.settle(
                    desk, top + i, left, tile.values + i * tile.stride, 1, tile.columns
                )
                if worth_measuring(desk, measured):
                    return False
        for i in range(panels_for(tile.columns) * PANEL):
            desk.bounds[i] = 0
        kernels().search.raise_to_column_maxima(tile, desk.bounds)
        for i in range(tile.columns):
            if desk.bounds[i] > column_best[i]:
                if exact:
                    self.publish(left + i, desk.bounds[i])
                    continue
                measured += self.settle(desk, left + i, top, tile.values + i, tile.stride, tile.rows)
                if worth_measuring(desk, measured):
                    return False
        return True

    cdef Py_ssize_t settle(
        self, Desk* desk, int point, int first, const double* bounds, Py_ssize_t step,
        Py_ssize_t count,
    ) noexcept nogil:
        """Measures the candidates of one row or column, the most promising first. Counts them."""
        cdef Py_ssize_t k, top = 0, measured = 1
        cdef Word best
        best.bits = atomic_read(self.records + point * self.step)
        cdef double greatest = best.value
        for k in range(count):
            if bounds[k * step] > greatest:
                top, greatest = k, bounds[k * step]
        if greatest == best.value:
            return 0
        best.value = max(best.value, self.index.raw(desk, point, first + <int>top))
        for k in range(count):
            if bounds[k * step] > best.value and k != top:
                best.value = max(best.value, self.index.raw(desk, point, first + <int>k))
                measured += 1
        self.publish(point, best.value)
        return measured


cdef Radii measure_radii(Index index, Arena arena):
    cdef Radii radii = Radii()
    cdef Py_ssize_t k, node, features = index.metric.features
    cdef const double* box = index.tree.box(0)
    radii.index = index
    radii.centre = <double*>arena.take(2 * features, sizeof(double))
    radii.of_point = <double*>arena.take(index.tree.count, sizeof(double))
    radii.of_node = <double*>arena.take(index.tree.node_count, sizeof(double))
    for k in range(features):
        radii.centre[k] = radii.centre[features + k] = (box[k] + box[features + k]) / 2
    index.team.map(radii, index.tasks())
    for node in range(index.tree.node_count - 1, -1, -1):
        if index.nodes[node].right:
            radii.of_node[node] = max(radii.of_node[node + 1], radii.of_node[index.nodes[node].right])
    return radii


def farthest(Index index, bint overall):
    """M at each position; if `overall`, the greatest M at every position."""
    cdef Arena arena = Arena()
    cdef Py_ssize_t count = index.tree.count
    result = np.zeros(count)
    cdef double[::1] records = result
    cdef Farthest job = TreeSearch() if index.prunes else PairSearch()
    job.index, job.records, job.step = index, <int64_t*>&records[0], not overall
    index.team.done = 0
    if index.prunes:
        if index.metric.fold == SQUARES:
            (<TreeSearch>job).radii = measure_radii(index, arena)
            (<TreeSearch>job).slack = 1 + 8 * (index.metric.features + 4) * DBL_EPSILON
    else:
        (<PairSearch>job).warming_up = True
        index.team.map(job, index.tasks())
        (<PairSearch>job).warming_up = False
    index.team.map(job, index.tasks(), 1.0)
    if overall:
        records[:] = finished(&index.metric, records[0])
    else:
        kernels().distance.finish(&index.metric, &records[0], count, &records[0])
    return result
