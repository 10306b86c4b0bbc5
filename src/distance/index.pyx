"""Distinct points in a kd-tree, stored so that a search can compare two leaves quickly.

Every search walks the tree from a leaf, rules out nodes by their boxes, and looks at a *tile*
of raw distances for each leaf that is left. Where boxes prune well, leaves are small and tiles
are exact. Where they do not, leaves are large and the product filter bounds each tile first.
"""

import numpy as np

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY
from libc.string cimport memcpy

from fuzzyext._core.boxes cimport safe_bound
from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.distance_kernels cimport Rows
from fuzzyext._core.distinct cimport find_twins
from fuzzyext._core.filter cimport LOWER
from fuzzyext._core.kdtree cimport build_tree
from fuzzyext._core.metric cimport JACCARD, MINKOWSKI, SQUARES, metric_of, pack, panels_for
from fuzzyext._core.threads cimport Job

cdef enum:
    FEW_FEATURES = 6  # up to here boxes always prune
    MOST_TO_SELECT = 32  # features; with more, panels beside the filter would cost too much memory
    PROBES = 8
    SIDE_BY_SIDE = 4



cdef inline double squared_distance(
    const double* a, const double* b, Py_ssize_t step, Py_ssize_t features
) noexcept nogil:
    cdef Py_ssize_t k
    cdef double total = 0
    for k in range(features):
        total += (a[k * step] - b[k * step]) * (a[k * step] - b[k * step])
    return total


cdef bint boxes_prune(Index index) noexcept:
    """Whether most leaves are farther from some trial points than a neighbour in their own leaf."""
    cdef Desk* desk = index.desks[0]
    cdef Py_ssize_t probe, i, near = 0, features = index.metric.features
    cdef Py_ssize_t leaves = index.tree.leaf_count, step = 1 + leaves // 256, tried = 0
    cdef double radius
    cdef Node own
    for probe in range(PROBES):
        own = index.nodes[index.tree.leaves[(2 * probe + 1) * leaves // (2 * PROBES)]]
        memcpy(desk.box, index.tree.row(own.start), features * sizeof(double))
        memcpy(desk.box + features, desk.box, features * sizeof(double))
        radius = INFINITY
        for i in range(own.start + 1, min(own.stop, own.start + 1 + 4096 // features + 8)):
            radius = min(radius, index.raw(desk, own.start, <int>i))
        for i in range(leaves // step):
            tried += 1
            near += radius > box_bound(
                &index.metric, desk.box, index.tree.box(index.tree.leaves[i * step]), False,
                desk.panel,
            )
    return 2 * near < tried


@cython.final
cdef class Packing(Job):
    cdef Index index

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t leaf, i, group = self.index.group
        cdef int* slot = self.index.slot
        cdef Node node
        for leaf in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
            node = self.index.nodes[self.index.tree.leaves[leaf]]
            for i in range(node.start + 1, node.stop):
                slot[i] = slot[i - 1] + 1
            pack(
                self.index.tree.rows, self.index.tree.order + node.start, node.stop - node.start,
                self.index.metric.features, <double*>self.index.panel_of(node.start),
            )
        return 0


cdef int pack_leaves(Index index) except -1:
    cdef Py_ssize_t leaf, slots = 0
    cdef Packing job = Packing()
    index.slot = <int*>index.arena.take(index.tree.count, sizeof(int))
    for leaf in range(index.tree.leaf_count):
        index.slot[index.nodes[index.tree.leaves[leaf]].start] = <int>slots
        slots += panels_for(index.size(index.tree.leaves[leaf])) * PANEL
    index.panels = <double*>index.arena.take(slots * index.metric.features, sizeof(double))
    job.index = index
    return index.builders.map(job, index.tasks())


@cython.final
cdef class Index:
    """With a `border`, searches compare only the rows before it with the rows from it on.

    With `small`, the leaves are small and the tiles exact, whatever the number of features.
    """

    def __init__(self, points, call, int border=0, bint small=False):
        cdef const double[:, ::1] rows = points.rows
        cdef double n = rows.shape[0], features = rows.shape[1]
        self.arena, self.points, self.metric = Arena(), points, metric_of(points)
        self.team = Team(call, n * min(10 * features * features, 40 + n * features / 100))
        self.builders = Team(call, n * (10 + features / 2))
        self.team.size = max(self.team.size, self.builders.size)
        self.plant(rows, border, small)
        if self.metric.fold == SQUARES and self.group == 1:
            self.filter = Filter()
            self.filter.build(self.tree, self.builders)
        self.selects = self.prunes and (self.filter is None or features <= MOST_TO_SELECT)
        if self.selects or self.filter is None:
            pack_leaves(self)

    def __len__(self):
        return self.tree.count

    @property
    def threads(self):
        return self.team.size

    @property
    def order(self):
        """The row at each position."""
        return np.array(<int[:self.tree.count]>self.tree.order)

    cdef int plant(self, const double[:, ::1] rows, int border, bint small) except -1:
        """Builds the tree of the distinct rows, with leaves of the size that suits them."""
        cdef Arena scratch = Arena()
        cdef int i, count = 0, n = <int>rows.shape[0]
        cdef Py_ssize_t features = rows.shape[1]
        self.twins = np.empty(n, np.int32)
        cdef int[::1] twin = self.twins
        cdef int* distinct = <int*>scratch.take(n, sizeof(int))
        if border:
            find_twins(&rows[0, 0], features, 0, border, &twin[0], self.builders)
        find_twins(&rows[0, 0], features, border, n, &twin[0], self.builders)
        for i in range(n):
            if i == border:
                self.border = count
            distinct[count] = i
            count += twin[i] == i

        # Minkowski tiles are dear, and with few points a filter does not repay its making.
        small |= features <= FEW_FEATURES or self.metric.fold == MINKOWSKI or count < 400
        small &= self.metric.fold != JACCARD  # boxes say nothing about it
        cdef int leaf_size = LARGEST_LEAF if not small else 64 if features <= 3 else 96
        self.lay_desks(leaf_size)
        self.tree = build_tree(
            &rows[0, 0], features, distinct, count, leaf_size, self.border, self.builders
        )
        self.nodes, self.group = self.tree.nodes, 2048 // leaf_size if small else 1
        self.prunes = small or (self.metric.fold != JACCARD and boxes_prune(self))
        return 0

    cdef int lay_desks(self, int leaf_size) except -1:
        cdef Py_ssize_t worker, features = self.metric.features
        cdef Desk* desk
        self.desks = <Desk**>self.arena.take(self.team.size, sizeof(Desk*))
        for worker in range(self.team.size):
            desk = self.desks[worker] = <Desk*>self.arena.take(1, sizeof(Desk))
            desk.tile.stride, desk.tile.chosen = leaf_size + PANEL, &desk.chosen[0]
            desk.tile.values = <double*>self.arena.take(leaf_size * desk.tile.stride, sizeof(double))
            desk.pairs = <int*>self.arena.take(leaf_size * leaf_size, sizeof(int))
            desk.panel = <double*>self.arena.zeros((PANEL + 7) * features, sizeof(double))
            desk.box = desk.panel + (PANEL + 1) * features
        return 0

    cdef Py_ssize_t tasks(self) noexcept nogil:
        return (self.tree.leaf_count + self.group - 1) // self.group

    cdef double raw(self, Desk* desk, int i, int j) noexcept nogil:
        """The raw distance between two positions."""
        cdef Py_ssize_t features = self.metric.features
        cdef const double* row
        cdef double lanes[PANEL]
        if not self.panels:
            if self.metric.fold == SQUARES:
                return squared_distance(self.tree.row(i), self.tree.row(j), 1, features)
            row = self.tree.row(i)
            pack(self.tree.row(j), NULL, 1, features, desk.panel)
            kernels().distance.tile(&self.metric, Rows(&row, 1, 1), desk.panel, 1, lanes, 0)
            return lanes[0]
        row = self.panel_of(i) + self.slot[i] % PANEL
        if self.metric.fold == SQUARES:
            return squared_distance(row, self.panel_of(j) + self.slot[j] % PANEL, PANEL, features)
        kernels().distance.tile(&self.metric, Rows(&row, 1, PANEL), self.panel_of(j), 1, lanes, 0)
        return lanes[self.slot[j] % PANEL]

    cdef void bound_points(
        self, Desk* desk, int leaf, const double* box, bint far, double* out
    ) noexcept nogil:
        """A bound from each point of the leaf to the box. Only if the index `selects`."""
        cdef int r
        kernels().search.box_bounds(
            &self.metric, self.panel_of(self.nodes[leaf].start), panels_for(self.size(leaf)), box,
            far, desk.panel, out,
        )
        if self.metric.fold == MINKOWSKI:
            for r in range(self.size(leaf)):
                out[r] = safe_bound(&self.metric, out[r], far)

    cdef bint bound_from_afar(
        self, Desk* desk, int rows, Index other, int columns, double limit, bint far
    ) noexcept nogil:
        """Fills `desk.bounds` for the rows, if two Euclidean leaves are tiny beside `limit`.

        A box misjudges a distance by about its own size. With the centres A and B of the boxes,
        |x - y|² = |x - B|² + |y - A|² - |A - B|² - 2 (x - A)·(y - B), and the last term is tiny.
        """
        cdef Py_ssize_t k, features = self.metric.features
        cdef const double* a = self.tree.box(rows)
        cdef const double* b = other.tree.box(columns)
        cdef double* centre_a = desk.box + 2 * features
        cdef double* centre_b = desk.box + 4 * features
        cdef double sizes = 0, apart = 0, extreme = -INFINITY, sign = 1 if far else -1
        if self.metric.fold != SQUARES:
            return False
        for k in range(features):
            sizes += (a[features + k] - a[k]) ** 2 + (b[features + k] - b[k]) ** 2
            if not 1000 * sizes < limit < INFINITY:
                return False
        for k in range(features):
            centre_a[k] = centre_a[features + k] = (a[k] + a[features + k]) / 2
            centre_b[k] = centre_b[features + k] = (b[k] + b[features + k]) / 2
            apart += (centre_a[k] - centre_b[k]) ** 2
        other.bound_points(desk, columns, centre_a, False, desk.bounds)
        for k in range(other.size(columns)):
            extreme = max(extreme, sign * desk.bounds[k])
        # A rounded centre still lies in its box, so `sizes` covers the last term.
        extreme += sizes + 16 * (features + 4) * DBL_EPSILON * (apart + sizes)
        self.bound_points(desk, rows, centre_b, False, desk.bounds)
        for k in range(self.size(rows)):
            desk.bounds[k] += sign * extreme - apart
        return True

    cdef void choose_all(self, Desk* desk, int leaf) noexcept nogil:
        """Makes every point of the leaf a row of the tile."""
        cdef int r, count = self.size(leaf)
        desk.tile.rows = count
        for r in range(count):
            desk.chosen[r] = r

    cdef void measure(self, Desk* desk, int rows, Index other, int columns) noexcept nogil:
        """Fills the tile with exact raw distances from the chosen points of the leaf `rows`.

        The leaf `columns` belongs to `other`: this index, or one with panels and no larger leaves.
        """
        cdef Tile* tile = aim(desk, self.nodes[rows], other.nodes[columns], True)
        cdef Rows chosen = Rows(&desk.rows[0], tile.rows, PANEL if self.panels else 1)
        cdef Py_ssize_t r, p, at, features = self.metric.features
        cdef const double* panels
        if self.panels:
            panels = self.panel_of(tile.first_row)
            for r in range(chosen.count):
                at = desk.chosen[r]
                desk.rows[r] = panels + (at & -PANEL) * features + (at & PANEL - 1)
            kernels().distance.tile(
                &self.metric, chosen, other.panel_of(tile.first_column), panels_for(tile.columns),
                tile.values, tile.stride,
            )
            return
        for r in range(chosen.count):
            desk.rows[r] = self.tree.row(tile.first_row + desk.chosen[r])
        for p in range(panels_for(tile.columns)):
            pack(
                self.tree.rows, self.tree.order + tile.first_column + p * PANEL,
                min(tile.columns - p * PANEL, PANEL), features, desk.panel,
            )
            kernels().distance.tile(
                &self.metric, chosen, desk.panel, 1, tile.values + p * PANEL, tile.stride
            )

    cdef Py_ssize_t estimate(
        self, Desk* desk, int rows, int columns, Side side, const Sieve* sieve
    ) noexcept nogil:
        """The filter's lower bounds, or minus its upper bounds, for two leaves that it has prepared.

        With a sieve, lists the pairs that pass; without one, fills the whole tile.
        """
        return kernels().search.product(
            self.filter.factors(rows, desk.bases.rows),
            self.filter.factors(columns, desk.bases.columns), self.filter.words, -<int>side,
            aim(desk, self.nodes[rows], self.nodes[columns], False), sieve, desk.pairs,
        )

    cdef Py_ssize_t sift(
        self, Desk* desk, const Sieve* sieve, int rows, int columns, double limit
    ) noexcept nogil:
        """Lists the pairs of two leaves that may pass a sieve with no limit above `limit`."""
        if self.selects:
            if not self.bound_from_afar(desk, rows, self, columns, limit, False):
                self.bound_points(desk, rows, self.tree.box(columns), False, desk.bounds)
            desk.tile.rows = kernels().search.sift_rows(
                sieve, desk.bounds, self.size(rows), desk.chosen
            )
        else:
            self.choose_all(desk, rows)
        if not desk.tile.rows:
            return 0
        if not self.filters(desk):
            self.measure(desk, rows, self, columns)
            return kernels().search.sift(sieve, &desk.tile, desk.pairs)
        if self.filter.prepare(rows, columns, LOWER, &desk.bases) >= limit:
            return 0
        return self.estimate(desk, rows, columns, LOWER, sieve)

    cdef Py_ssize_t sift_again(
        self, Desk* desk, const Sieve* sieve, int rows, int columns
    ) noexcept nogil:
        """The same rows through a tighter sieve. Exactly, if the filter still passes too many."""
        cdef Py_ssize_t found
        if not desk.exact:
            found = self.estimate(desk, rows, columns, LOWER, sieve)
            if not worth_measuring(desk, found):
                return found
            self.measure(desk, rows, self, columns)
        return kernels().search.sift(sieve, &desk.tile, desk.pairs)

    cdef void measure_pairs(self, Desk* desk, Py_ssize_t count) noexcept nogil:
        """Replaces the filter's bounds of the first listed pairs by their raw distances."""
        cdef const double* a[SIDE_BY_SIDE]  # each sum must go in order, but several can overlap
        cdef const double* b[SIDE_BY_SIDE]
        cdef double totals[SIDE_BY_SIDE]
        cdef Py_ssize_t r, k, first = 0
        cdef Pair pair
        while first < count:
            for r in range(SIDE_BY_SIDE):
                pair = pair_at(desk, min(first + r, count - 1))
                a[r], b[r], totals[r] = self.tree.row(pair.i), self.tree.row(pair.j), 0
            for k in range(self.metric.features):
                for r in range(SIDE_BY_SIDE):
                    totals[r] += (a[r][k] - b[r][k]) * (a[r][k] - b[r][k])
            for r in range(SIDE_BY_SIDE):
                pair_at(desk, min(first + r, count - 1)).value[0] = totals[r]
            first += SIDE_BY_SIDE


cdef inline Tile* aim(Desk* desk, Node rows, Node columns, bint exact) noexcept nogil:
    desk.tile.first_row, desk.tile.first_column = rows.start, columns.start
    desk.tile.columns, desk.exact = columns.stop - columns.start, exact
    return &desk.tile
