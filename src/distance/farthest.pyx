"""The row maxima M: each point's exact distance to its farthest point."""

import numpy as np

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fuzzyext._core.boxes cimport box_bound
from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.filter cimport UPPER
from fuzzyext._core.index cimport (
    Desk, Index, Pair, Visit, next_visit, pair_at, plan_visits, start_walk, worth_measuring,
)
from fuzzyext._core.kdtree cimport Node
from fuzzyext._core.metric cimport SQUARES, finished
from fuzzyext._core.radii cimport Radii, radii_of, take_roots
from fuzzyext._core.search_kernels cimport LARGEST_LEAF, Limits, Sieve
from fuzzyext._core.threads cimport Job, atomic_read, atomic_replace

cdef double OUTER_SHARE = 1.0 / 128

# Doubles that are not negative order like their bits, so a maximum is an integer atomic.
ctypedef union Word:
    double value
    int64_t bits


# A leaf's records, copied so that other threads cannot change them under a kernel.
ctypedef struct Records:
    double best[LARGEST_LEAF]
    double least


cdef class Farthest(Job):
    """Holds the greatest raw distance so far: one for each position, or one for all."""

    cdef Index index
    cdef int64_t* records
    cdef Py_ssize_t step  # 0 when there is one record
    cdef double ones[LARGEST_LEAF]

    @cython.final
    cdef inline void load(self, int leaf, Records* own) noexcept nogil:
        cdef const int64_t* records = self.records + self.index.nodes[leaf].start * self.step
        cdef Py_ssize_t i, step = self.step
        cdef double least = INFINITY
        cdef Word word
        for i in range(self.index.size(leaf)):
            word.bits = atomic_read(records + i * step)
            own.best[i] = word.value
            least = min(least, word.value)
        own.least = least

    @cython.final
    cdef inline void publish(self, Py_ssize_t position, double raw) noexcept nogil:
        cdef int64_t* record = self.records + position * self.step
        cdef int64_t old = atomic_read(record)
        cdef Word word
        word.value = raw
        while old < word.bits and not atomic_replace(record, old, word.bits):
            old = atomic_read(record)

    @cython.final
    cdef Py_ssize_t filtered(
        self, Desk* desk, int rows, int columns, const Records* a, const Records* b
    ) noexcept nogil:
        """Measures the pairs that may beat a row's record or, given `b`, a column's; counts them.

        Returns -1 if the whole tile is better measured.
        """
        # The sieve passes low values, so everything in it is negated.
        cdef double row_limits[LARGEST_LEAF]
        cdef double column_limits[LARGEST_LEAF]
        cdef Py_ssize_t i, found, count = self.index.size(columns)
        cdef double least = min(a.least, b.least) if b else a.least
        if not (least and self.index.filters(desk)):
            return -1
        if self.index.filter.prepare(rows, columns, UPPER, &desk.bases) <= least:
            return 0
        for i in range(self.index.size(rows)):
            row_limits[i] = -a.best[i]
        for i in range(LARGEST_LEAF):
            column_limits[i] = -b.best[i] if b and i < count else -INFINITY
        cdef Sieve sieve = Sieve(
            Limits(&self.ones[0], &row_limits[0], &row_limits[0]),
            Limits(&self.ones[0], &column_limits[0], &column_limits[0]),
            -INFINITY, -INFINITY, False, 1, 0,
        )
        found = self.index.estimate(desk, rows, columns, UPPER, &sieve)
        if worth_measuring(desk, found):
            return -1
        self.index.measure_pairs(desk, found)
        return found


@cython.final
cdef class TreeSearch(Farthest):
    """Each leaf walks the tree, farthest box first.

    Corners of boxes overshoot, worst on a circle or a sphere. For Euclidean points x and y,
    measured from the centre, two more bounds hold: |x - y| ≤ |x| + |y|, and the parallelogram law
    |x - y|² = 2|x|² + 2|y|² - |x + y|², where |x + y| is at least the gap from y to the box of -x.
    """

    cdef Index targets  # the index itself, or one of some of its points
    cdef Radii radii, target_radii  # None for other metrics
    cdef double slack

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, group = self.index.group
        for number in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
            self.search(self.index.tree.leaves[number], worker)
        return 0

    cdef int search(self, int leaf, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Records own
        cdef double least, least_radius = -1
        cdef Py_ssize_t i, tiles = 0, count = self.index.size(leaf)
        cdef Visit visit
        cdef int right
        self.load(leaf, &own)
        if self.radii is not None:
            self.mirror(self.index.tree.box(leaf), desk.box)
            if own.least:
                least_radius = self.radius_to_beat(desk, leaf, own.best)
        start_walk(desk, self.index.partner(leaf), INFINITY)
        while desk.depth:
            visit = next_visit(desk)
            right = self.targets.nodes[visit.node].right
            if visit.bound <= own.least:
                continue
            if self.radii is not None and self.target_radii.of_node[visit.node] <= least_radius:
                continue
            if right:
                plan_visits(
                    desk, self.visit(desk, leaf, visit.node + 1), self.visit(desk, leaf, right), True
                )
                continue
            tiles += 1
            if tiles % 16 == 0 or self.index.group == 1:
                self.index.team.check(worker)
            if self.choose_rows(desk, leaf, visit.node, &own):
                if self.compare(desk, leaf, visit.node, &own):
                    least = INFINITY
                    for i in range(count):
                        least = min(least, own.best[i])
                    own.least = least
                    if self.radii is not None:
                        least_radius = self.radius_to_beat(desk, leaf, own.best)
        if self.step:
            memcpy(self.records + self.index.nodes[leaf].start, own.best, count * sizeof(double))
        elif tiles:
            for i in range(count):
                self.publish(0, own.best[i])
        return 0

    cdef bint compare(self, Desk* desk, int leaf, int other, Records* own) noexcept nogil:
        """Raises the chosen points' records, and returns whether any rose."""
        cdef Py_ssize_t k, found = -1
        cdef bint rose = False
        cdef double* best
        if self.targets is self.index:
            found = self.filtered(desk, leaf, other, own, NULL)
        for k in range(found):
            best = own.best + pair_at(desk, k).i - desk.tile.first_row
            rose |= pair_at(desk, k).value[0] > best[0]
            best[0] = max(best[0], pair_at(desk, k).value[0])
        if found < 0:
            self.index.measure(desk, leaf, self.targets, other)
            kernels().search.row_maxima(&desk.tile, desk.bounds)
            for k in range(desk.tile.rows):
                best = own.best + desk.chosen[k]
                rose |= desk.bounds[k] > best[0]
                best[0] = max(best[0], desk.bounds[k])
        return rose

    cdef void mirror(self, const double* box, double* out) noexcept nogil:
        """The box reflected through the centre, widened by the rounding of doing so."""
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef double twice, margin
        for k in range(features):
            twice = 2 * self.radii.centre[k]
            margin = 2 * DBL_EPSILON * (fabs(twice) + fabs(box[k]) + fabs(box[features + k]))
            out[k] = twice - box[features + k] - margin
            out[features + k] = twice - box[k] + margin

    cdef inline Visit visit(self, Desk* desk, int leaf, int node) noexcept nogil:
        cdef const double* box = self.targets.tree.box(node)
        cdef Visit visit = Visit(
            node, box_bound(&self.index.metric, self.index.tree.box(leaf), box, True, desk.panel)
        )
        cdef double a, b, gap
        if self.radii is not None:
            a, b = self.radii.of_node[leaf], self.target_radii.of_node[node]
            gap = box_bound(&self.index.metric, desk.box, box, False, NULL)
            visit.bound = min(visit.bound, 2 * (a * a + b * b) * self.slack - gap)
        return visit

    cdef double radius_to_beat(self, Desk* desk, int leaf, const double* best) noexcept nogil:
        """A point no farther than this from the centre beats none of the leaf's records."""
        cdef const double* radius = self.radii.of_point + self.index.nodes[leaf].start
        cdef Py_ssize_t i, count = self.index.size(leaf)
        cdef double least = INFINITY, shrink = 1 / self.slack
        take_roots(best, count, desk.bounds)
        for i in range(count):
            least = min(least, desk.bounds[i] * shrink - radius[i])
        return least

    cdef bint choose_rows(self, Desk* desk, int leaf, int other, const Records* own) noexcept nogil:
        """Chooses the leaf's points whose records the other leaf may beat. False if none."""
        cdef double gaps[LARGEST_LEAF]
        cdef double* bounds = desk.bounds
        cdef double* mirrored = desk.box + 2 * self.index.metric.features
        cdef const double* radius
        cdef double a, b, gap, slack = self.slack
        cdef Py_ssize_t i, count = self.index.size(leaf)
        if not (self.index.selects and own.least):
            self.index.choose_all(desk, leaf)
            return True
        cdef bint sharp = self.index.bound_from_afar(desk, leaf, self.targets, other, own.least, True)
        if not sharp:
            self.index.bound_points(desk, leaf, self.targets.tree.box(other), True, bounds)
        if not sharp and self.radii is not None:
            self.mirror(self.targets.tree.box(other), mirrored)
            self.index.bound_points(desk, leaf, mirrored, False, gaps)
            radius = self.radii.of_point + self.index.nodes[leaf].start
            b = self.target_radii.of_node[other]
            for i in range(count):
                a = radius[i]
                gap = max(gaps[i], (a - b) * (a - b))
                bounds[i] = min(bounds[i], 2 * (a * a + b * b) * slack - gap)
        for i in range(count):
            bounds[i] -= own.best[i]
        desk.tile.rows = kernels().search.select(bounds, count, 0, True, desk.chosen)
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
        cdef Records a, b
        cdef Pair pair
        cdef Py_ssize_t k, found
        self.load(rows, &a)
        self.load(columns, &b)
        if self.index.visit(desk, rows, columns, True).bound <= min(a.least, b.least):
            return
        self.index.choose_all(desk, rows)
        found = self.filtered(desk, rows, columns, &a, NULL if self.warming_up else &b)
        for k in range(found):
            pair = pair_at(desk, k)
            self.publish(pair.i, pair.value[0])
            self.publish(pair.j, pair.value[0])
        if found < 0:
            self.index.measure(desk, rows, self.index, columns)
            kernels().search.row_maxima(&desk.tile, desk.bounds)
            for k in range(desk.tile.rows):
                self.publish(desk.tile.first_row + k, desk.bounds[k])
            kernels().search.column_maxima(&desk.tile, desk.bounds)
            for k in range(desk.tile.columns):
                self.publish(desk.tile.first_column + k, desk.bounds[k])


cdef int search_tree(TreeSearch job, Index targets, double goal) except -1:
    job.targets = targets
    if job.radii is not None:
        job.target_radii = job.radii if targets is job.index else radii_of(targets, job.radii)
    return job.index.team.map(job, job.index.tasks(), goal)


cdef Index shell(Index index, chosen):
    points = index.points._replace(rows=index.points.rows[index.order[chosen]])
    return Index(points, index.team.call, small=True)


cdef int search_shells(TreeSearch job, records) except -1:
    """The outermost points first: their records leave few others far enough out to matter."""
    radii = np.asarray(<double[:len(records)]>job.radii.of_point)
    outer = radii >= np.quantile(radii[::1 + len(radii) // 4096], 1 - OUTER_SHARE)
    if np.count_nonzero(outer) < len(radii) / 4:
        search_tree(job, shell(job.index, outer), 0.5)
        others = ~outer & (radii > (np.sqrt(records) / job.slack - radii).min())
        if np.count_nonzero(others) < len(radii) / 4:
            return search_tree(job, shell(job.index, others), 1.0) if others.any() else 0
    return search_tree(job, job.index, 1.0)


def farthest(Index index, bint overall):
    """M at each position; if `overall`, the greatest M at every position."""
    cdef Py_ssize_t i, count = index.tree.count, features = index.metric.features
    result = np.zeros(count)
    cdef double[::1] records = result
    cdef Farthest job = TreeSearch() if index.prunes else PairSearch()
    job.index, job.records, job.step = index, <int64_t*>&records[0], not overall
    for i in range(LARGEST_LEAF):
        job.ones[i] = 1
    index.team.done = 0
    if not index.prunes:
        (<PairSearch>job).warming_up = True
        index.team.map(job, index.tasks())
        (<PairSearch>job).warming_up = False
        index.team.map(job, index.tasks(), 1.0)
    elif index.metric.fold != SQUARES or not index.selects or count < 512:
        search_tree(job, index, 1.0)
    else:
        (<TreeSearch>job).radii = radii_of(index, None)
        (<TreeSearch>job).slack = 1 + 8 * (features + 4) * DBL_EPSILON
        if features > 3 and count > 4096 and not (overall or index.border):
            search_shells(job, result)
        else:
            search_tree(job, index, 1.0)
    if overall:
        records[:] = finished(&index.metric, records[0])
    else:
        kernels().distance.finish(&index.metric, &records[0], count, &records[0])
    return result
