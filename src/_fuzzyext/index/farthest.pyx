"""The row maxima M: each point's exact distance to its farthest point."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from _fuzzyext.index.boxes cimport box_bound
from _fuzzyext.index.contenders cimport settle_by_contenders
from _fuzzyext.index.index cimport Desk, Index, Visit, next_visit, plan_visits, start_walk
from _fuzzyext.index.radii cimport Radii, radii_of, take_roots
from _fuzzyext.index.records cimport Records, RecordSearch
from _fuzzyext.index.tiles cimport bound_from_afar, bound_points, choose_all, measure, pair_at
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.margins cimport mirror_margin, radius_margin
from _fuzzyext.simd.metric cimport SQUARES
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF

from _fuzzyext.index.farthest_pairs import PairSearch

# Quantiles of the distance from the centre. The first shell holds the farthest points of most
# clouds, and the second nearly all the rest.
SHELLS = (0.996, 0.98, 0)

# Up to here, the margin of a stretched mirror stays far below the size of the data.
cdef double MOST_STRETCH = 2.0 ** 40

# A box this much smaller than its distance changes that by little more than rounding does.
cdef double LOST = 1e-12

cdef enum:
    FEWEST_FOR_RADII = 512  # points; with fewer, the radii cost more than they save
    FEWEST_FOR_SHELLS = 4096  # the same for an index of each shell; also the size of a sample
    TILES_PER_CHECK = 16  # for Ctrl-C, unless they are dear: a look at the clock then costs little

# A leaf's walk.
ctypedef struct Walk:
    int leaf
    Desk* desk
    Records own
    double stretch  # t, by which the leaf would reach the outermost target
    double least_radius  # a point no farther from the centre beats none of the records


@cython.final
cdef class TreeSearch(RecordSearch):
    """Each leaf walks the tree, farthest box first.

    Corners of boxes overshoot, worst on a circle or a sphere. For Euclidean points x and y,
    measured from the centre, two more bounds hold: |x - y| ≤ |x| + |y|, and for any t > 0,

        |x - y|² = (1 + t) |x|² + (1 + 1/t) |y|² - |tx + y|² / t.

    Here |tx + y| is at least the gap from y to the *mirror* of the box of x: its image under -t.
    The bound is sharpest where that mirror lies among the outermost points.
    """

    cdef Index targets  # the index itself, or one of some of its points
    cdef Radii radii, target_radii  # None for other metrics
    cdef double slack
    cdef const unsigned char* pending  # by node: whether a leaf's records are still in doubt

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            if self.pending[self.index.tree.leaves[number]]:
                self.search(self.index.tree.leaves[number], worker)
        return 0

    cdef int search(self, int leaf, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Py_ssize_t i, tiles = 0, count = self.index.size(leaf)
        cdef Walk walk
        cdef Visit visit
        cdef int right
        self.begin(&walk, leaf, desk)
        start_walk(desk, self.index.partner(leaf), INFINITY)
        while desk.depth:
            visit = next_visit(desk)
            right = self.targets.nodes[visit.node].right
            if visit.bound <= walk.own.least:
                continue
            if self.radii is not None:
                if self.target_radii.of_node[visit.node] <= walk.least_radius:
                    continue
            if right:
                # One bound for all of the leaf's points cannot tell apart nodes smaller than it.
                if not self.is_smaller(visit.node, &walk) or self.choose_rows(&walk, visit.node):
                    visit = self.visit(&walk, visit.node + 1)
                    plan_visits(desk, visit, self.visit(&walk, right), True)
                continue
            tiles += 1
            if tiles % TILES_PER_CHECK == 0 or self.index.dear_tiles:
                self.index.team.check(worker)
            if self.choose_rows(&walk, visit.node):
                if self.compare(desk, leaf, visit.node, &walk.own):
                    self.take_stock(&walk)
        if self.step:
            memcpy(
                self.records + self.index.nodes[leaf].start, walk.own.best, count * sizeof(double)
            )
        elif tiles:
            for i in range(count):
                self.publish(0, walk.own.best[i])
        return 0

    cdef void begin(self, Walk* walk, int leaf, Desk* desk) noexcept nogil:
        cdef double outermost
        walk.leaf, walk.desk, walk.stretch, walk.least_radius = leaf, desk, 1, -1
        self.load(leaf, &walk.own)
        if self.radii is None:
            return
        outermost = self.target_radii.of_node[self.index.partner(leaf)]
        if outermost > self.radii.of_node[leaf]:
            walk.stretch = outermost / max(self.radii.of_node[leaf], outermost / MOST_STRETCH)
        self.mirror(self.index.tree.box(leaf), walk.stretch, desk.own_mirror)
        if walk.own.least:
            self.take_stock(walk)

    cdef void take_stock(self, Walk* walk) noexcept nogil:
        """Finds the least record, and the least radius, after records have risen."""
        cdef Py_ssize_t i, count = self.index.size(walk.leaf)
        cdef double least = INFINITY, shrink
        for i in range(count):
            least = min(least, walk.own.best[i])
        walk.own.least = least
        if self.radii is None:
            return
        cdef const double* radius = self.radii.of_point + self.index.nodes[walk.leaf].start
        take_roots(walk.own.best, count, walk.desk.bounds)
        least, shrink = INFINITY, 1 / self.slack
        for i in range(count):
            least = min(least, walk.desk.bounds[i] * shrink - radius[i])
        walk.least_radius = least

    cdef bint is_smaller(self, int node, const Walk* walk) noexcept nogil:
        """Whether the target's box is smaller than the leaf's mirror, or lost in rounding."""
        cdef const double* a = self.targets.tree.box(node)
        cdef const double* b = self.index.tree.box(walk.leaf)
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef double excess = 0
        if not self.index.selects:
            return False
        for k in range(features):
            excess += a[features + k] - a[k] - walk.stretch * (b[features + k] - b[k])
            excess -= LOST * fabs(a[k] - b[k])
        return excess < 0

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

    cdef void mirror(self, const double* box, double stretch, double* out) noexcept nogil:
        """The box reflected through the centre and stretched, and widened by that rounding."""
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef double centre, low, high
        for k in range(features):
            centre = self.radii.centre[k]
            low, high = stretch * (box[k] - centre), stretch * (box[features + k] - centre)
            out[k] = centre - high - mirror_margin(centre, high)
            out[features + k] = centre - low + mirror_margin(centre, low)

    cdef inline Visit visit(self, const Walk* walk, int node) noexcept nogil:
        cdef const double* box = self.targets.tree.box(node)
        cdef Visit visit = Visit(node, box_bound(
            &self.index.metric, self.index.tree.box(walk.leaf), box, True, walk.desk.panel
        ))
        cdef double a, b, gap, t = walk.stretch
        if self.radii is not None:
            a, b = self.radii.of_node[walk.leaf], self.target_radii.of_node[node]
            gap = box_bound(&self.index.metric, walk.desk.own_mirror, box, False, NULL) / t
            visit.bound = min(visit.bound, (1 + t) * (a * a + b * b / t) * self.slack - gap)
        return visit

    cdef bint choose_rows(self, const Walk* walk, int other) noexcept nogil:
        """Chooses the leaf's points whose records the other node may beat. False if none."""
        cdef double gaps[LARGEST_LEAF]
        cdef Desk* desk = walk.desk
        cdef const Records* own = &walk.own
        cdef double* bounds = desk.bounds
        cdef const double* radius
        cdef double a, b, far, slack = self.slack, t = walk.stretch
        cdef int leaf = walk.leaf
        cdef Py_ssize_t i, count = self.index.size(leaf)
        if not (self.index.selects and own.least):
            choose_all(self.index, desk, leaf)
            return True
        bound_points(self.index, desk, leaf, self.targets.tree.box(other), True, gaps)
        if self.targets.nodes[other].right or not bound_from_afar(
            self.index, desk, leaf, self.targets, other, own.least, True
        ):
            memcpy(bounds, gaps, count * sizeof(double))
            if self.radii is not None:
                # |tx + y|² / t is t |x + y/t|², so the other box is mirrored by 1/t.
                self.mirror(self.targets.tree.box(other), 1 / t, desk.other_mirror)
                bound_points(self.index, desk, leaf, desk.other_mirror, False, gaps)
                radius = self.radii.of_point + self.index.nodes[leaf].start
                b = self.target_radii.of_node[other]
                far = b * b / t
                for i in range(count):
                    a = radius[i]
                    gaps[i] = min(
                        (a + b) * (a + b) * slack, (1 + t) * (a * a + far) * slack - t * gaps[i]
                    )
        for i in range(count):
            bounds[i] = min(bounds[i], gaps[i]) - own.best[i]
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
    for least in np.quantile(radii[::1 + len(radii) // FEWEST_FOR_SHELLS], SHELLS):
        shell = wanted & (radii >= least)
        # An index of a shell has no filter, so it must be much smaller than one that has.
        if np.count_nonzero(shell) > len(radii) * (0.33 if job.index.large_leaves else 0.67):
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
    cdef double[::1] values = records
    pending = np.zeros(index.tree.node_count, np.uint8)
    pending[np.asarray(<int[:index.tree.leaf_count]>index.tree.leaves)] = True
    cdef unsigned char[::1] flags = pending
    job.pending = &flags[0]
    if job.step:
        settle_by_contenders(index, &values[0], &flags[0])
        if not pending.any():
            return 0
    if index.metric.fold == SQUARES and index.selects and index.tree.count >= FEWEST_FOR_RADII:
        job.radii = radii_of(index, None)
        job.slack = 1 + radius_margin(index.metric.features)
        # In up to three dimensions the tree prunes well enough by itself.
        if index.metric.features > 3 and index.tree.count > FEWEST_FOR_SHELLS:
            if job.step and not index.border:
                return search_shells(job, records)
    return search_tree(job, index, 1.0)


def farthest(Index index, bint overall):
    """M at each position; if `overall`, the greatest M at every position."""
    result = np.zeros(1 if overall else index.tree.count)
    cdef double[::1] records = result
    index.team.done = 0
    if index.prunes:
        search_pruning(TreeSearch(index, records, overall), result)
    else:
        PairSearch(index, records, overall).search()
    kernels().distance.finish(&index.metric, &records[0], records.shape[0], &records[0])
    return np.full(index.tree.count, result[0]) if overall else result
