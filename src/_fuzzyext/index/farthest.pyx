"""The row maxima M: each point's exact distance to its farthest point."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from _fuzzyext.index.boxes cimport box_bound
from _fuzzyext.index.index cimport Desk, Index, Visit, next_visit, plan_visits, start_walk
from _fuzzyext.index.radii cimport Radii, radii_of, take_roots
from _fuzzyext.index.records cimport Records, RecordSearch
from _fuzzyext.index.tiles cimport bound_from_afar, bound_points, choose_all, measure, pair_at
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.margins cimport mirror_margin, radius_margin
from _fuzzyext.simd.metric cimport SQUARES
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF

from _fuzzyext.index.farthest_pairs import PairSearch

SHELLS = (0.996, 0.98, 0)  # quantiles of the distance from the centre


@cython.final
cdef class TreeSearch(RecordSearch):
    """Each leaf walks the tree, farthest box first.

    Corners of boxes overshoot, worst on a circle or a sphere. For Euclidean points x and y,
    measured from the centre, two more bounds hold: |x - y| ≤ |x| + |y|, and the parallelogram law
    |x - y|² = 2|x|² + 2|y|² - |x + y|², where |x + y| is at least the gap from y to the box of -x.
    """

    cdef Index targets  # the index itself, or one of some of its points
    cdef Radii radii, target_radii  # None for other metrics
    cdef double slack

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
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
            self.mirror(self.index.tree.box(leaf), desk.own_mirror)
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
                visit = self.visit(desk, leaf, visit.node + 1)
                plan_visits(desk, visit, self.visit(desk, leaf, right), True)
                continue
            tiles += 1
            if tiles % 16 == 0 or self.index.dear_tiles:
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
            measure(self.index, desk, leaf, self.targets, other)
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
            margin = mirror_margin(twice, box[k], box[features + k])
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
            gap = box_bound(&self.index.metric, desk.own_mirror, box, False, NULL)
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
        cdef double* mirrored = desk.other_mirror
        cdef const double* radius
        cdef double a, b, gap, slack = self.slack
        cdef Py_ssize_t i, count = self.index.size(leaf)
        if not (self.index.selects and own.least):
            choose_all(self.index, desk, leaf)
            return True
        cdef bint sharp = bound_from_afar(
            self.index, desk, leaf, self.targets, other, own.least, True
        )
        if not sharp:
            bound_points(self.index, desk, leaf, self.targets.tree.box(other), True, bounds)
        if not sharp and self.radii is not None:
            self.mirror(self.targets.tree.box(other), mirrored)
            bound_points(self.index, desk, leaf, mirrored, False, gaps)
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


cdef int search_tree(TreeSearch job, Index targets, double goal) except -1:
    job.targets = targets
    if job.radii is not None:
        job.target_radii = job.radii if targets is job.index else radii_of(targets, job.radii)
    return job.index.team.map(job, job.index.tasks(), goal)


cdef int search_shells(TreeSearch job, records) except -1:
    """The outermost points first: their records leave few others far enough out to matter."""
    radii = np.asarray(<double[:len(records)]>job.radii.of_point)
    wanted = np.ones(len(radii), bool)
    for least in np.quantile(radii[::1 + len(radii) // 4096], SHELLS):
        shell = wanted & (radii >= least)
        if np.count_nonzero(shell) > len(radii) / 3:
            break
        if shell.any():
            search_tree(job, job.index.subset(shell, True), 0.5)
        wanted &= ~shell & (radii > (np.sqrt(records) / job.slack - radii).min())
        if not wanted.any():
            return 0
        if np.count_nonzero(wanted) > 0.9 * len(radii):  # as among far-apart clusters
            break
    return search_tree(job, job.index, 1.0)


cdef int search_pruning(TreeSearch job, records) except -1:
    cdef Index index = job.index
    if index.metric.fold == SQUARES and index.selects and index.tree.count >= 512:
        job.radii = radii_of(index, None)
        job.slack = 1 + radius_margin(index.metric.features)
        if index.metric.features > 3 and index.tree.count > 4096 and job.step and not index.border:
            return search_shells(job, records)
    return search_tree(job, index, 1.0)


def farthest(Index index, bint overall):
    """M at each position; if `overall`, the greatest M at every position."""
    result = np.zeros(index.tree.count)
    cdef double[::1] records = result
    index.team.done = 0
    if index.prunes:
        search_pruning(TreeSearch(index, records, overall), result)
    else:
        PairSearch(index, records, overall).search()
    if overall:
        records[:] = records[0]
    kernels().distance.finish(&index.metric, &records[0], records.shape[0], &records[0])
    return result
