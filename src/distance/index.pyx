"""Distinct points in a kd-tree, stored so that a search can compare two leaves quickly.

Every search walks the tree from a leaf, rules out nodes by their boxes, and looks at a *tile*
of raw distances for each leaf that is left. Where boxes prune well, leaves are small and tiles
are exact. Where they do not, leaves are large and the product filter bounds each tile first.
"""

import numpy as np

cimport cython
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
    ALWAYS_PRUNES = 6  # features
    PROBES = 12



cdef inline double squared_distance(
    const double* a, const double* b, Py_ssize_t step, Py_ssize_t features
) noexcept nogil:
    cdef Py_ssize_t k
    cdef double total = 0
    for k in range(features):
        total += (a[k * step] - b[k * step]) * (a[k * step] - b[k * step])
    return total


cdef bint points_prune(Index index) noexcept:
    """Whether a few trial points come near much fewer leaves than their own leaves' boxes do.

    If so, testing points against boxes saves more than the filter would.
    """
    cdef Desk* desk = index.desks[0]
    cdef Py_ssize_t probe, i, features = index.metric.features
    cdef double radius, near_box = 0, near_point = 0
    cdef const double* point
    cdef Visit visit
    cdef Node own
    cdef int leaf
    for probe in range(PROBES):
        leaf = index.tree.leaves[(2 * probe + 1) * index.tree.leaf_count // (2 * PROBES)]
        own, radius = index.nodes[leaf], INFINITY
        point = index.tree.row(own.start)
        memcpy(desk.box, point, features * sizeof(double))
        memcpy(desk.box + features, point, features * sizeof(double))
        for i in range(own.start + 1, own.stop):
            radius = min(radius, index.raw(desk, own.start, <int>i))
        start_walk(desk, 0, 0)
        while desk.depth:
            visit = next_visit(desk)
            if visit.bound >= radius:
                continue
            if index.nodes[visit.node].right:
                index.descend(desk, leaf, visit.node, False)
                continue
            near_box += 1
            near_point += radius > box_bound(
                &index.metric, desk.box, index.tree.box(visit.node), False, desk.panel
            )
        if near_point > 0.9 * near_box > 50:
            break
    return near_point * 3 < near_box or near_box < 4 * PROBES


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
    return index.team.map(job, index.tasks())


@cython.final
cdef class Index:
    """With a `border`, searches compare only the rows before it with the rows from it on."""

    def __init__(self, points, call, int border=0):
        cdef const double[:, ::1] rows = points.rows
        cdef double n = rows.shape[0], features = rows.shape[1]
        self.arena, self.points, self.metric = Arena(), points, metric_of(points)
        self.team = Team(call, n * min(40 * features * features, 100 + n * features / 30))
        self.plant(rows, border)
        if self.prunes or self.metric.fold != SQUARES:
            pack_leaves(self)
        else:
            self.filter = Filter()
            self.filter.build(self.tree, self.team)

    def __len__(self):
        return self.tree.count

    @property
    def threads(self):
        return self.team.size

    @property
    def order(self):
        """The row at each position."""
        return np.array(<int[:self.tree.count]>self.tree.order)

    cdef int plant(self, const double[:, ::1] rows, int border) except -1:
        """Builds the tree of the distinct rows, with leaves of the size that suits them."""
        cdef Arena scratch = Arena()
        cdef int i, count = 0, n = <int>rows.shape[0]
        cdef Py_ssize_t features = rows.shape[1]
        self.twins = np.empty(n, np.int32)
        cdef int[::1] twin = self.twins
        cdef int* distinct = <int*>scratch.take(n, sizeof(int))
        if border:
            find_twins(&rows[0, 0], features, 0, border, &twin[0], self.team)
        find_twins(&rows[0, 0], features, border, n, &twin[0], self.team)
        for i in range(n):
            if i == border:
                self.border = count
            distinct[count] = i
            count += twin[i] == i

        cdef int small_leaf = 32 if features <= 3 or self.metric.fold == MINKOWSKI else 64
        self.prunes = features <= ALWAYS_PRUNES or count <= 2 * LARGEST_LEAF
        self.prunes |= self.metric.fold == MINKOWSKI  # its tiles are dear, so they stay small
        self.prunes &= self.metric.fold != JACCARD  # boxes say nothing about it
        self.lay_desks(small_leaf if self.prunes else LARGEST_LEAF)
        if not self.prunes:
            self.tree = build_tree(
                &rows[0, 0], features, distinct, count, LARGEST_LEAF, self.border, self.team
            )
            self.nodes, self.group = self.tree.nodes, 1
            self.prunes = self.metric.fold != JACCARD and points_prune(self)
        if self.prunes:
            self.tree = build_tree(
                &rows[0, 0], features, distinct, count, small_leaf, self.border, self.team
            )
            self.nodes, self.group = self.tree.nodes, 64 if features <= ALWAYS_PRUNES else 16
        return 0

    cdef int lay_desks(self, int leaf_size) except -1:
        cdef Py_ssize_t worker, features = self.metric.features
        cdef Desk* desk
        self.desks = <Desk**>self.arena.take(self.team.size, sizeof(Desk*))
        for worker in range(self.team.size):
            desk = self.desks[worker] = <Desk*>self.arena.take(1, sizeof(Desk))
            desk.tile.stride, desk.tile.positions = leaf_size + PANEL, &desk.positions[0]
            desk.tile.values = <double*>self.arena.take(leaf_size * desk.tile.stride, sizeof(double))
            desk.pairs = <int*>self.arena.take(leaf_size * leaf_size, sizeof(int))
            desk.panel = <double*>self.arena.zeros((PANEL + 3) * features, sizeof(double))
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

    cdef void choose_all(self, Desk* desk, int leaf) noexcept nogil:
        """Makes every point of the leaf a row of the tile."""
        cdef int r, start = self.nodes[leaf].start, count = self.size(leaf)
        desk.tile.rows = count
        for r in range(count):
            desk.positions[r] = start + r

    cdef void bound_points(self, Desk* desk, int leaf, const double* box, bint far) noexcept nogil:
        """Fills `desk.bounds` with a bound from each point of the leaf to the box. Needs panels."""
        cdef int r
        kernels().search.box_bounds(
            &self.metric, self.panel_of(self.nodes[leaf].start), panels_for(self.size(leaf)), box,
            far, desk.panel, desk.bounds,
        )
        if self.metric.fold == MINKOWSKI:
            for r in range(self.size(leaf)):
                desk.bounds[r] = safe_bound(&self.metric, desk.bounds[r], far)

    cdef void measure(self, Desk* desk, int leaf) noexcept nogil:
        """Fills the tile with the exact raw distances from its rows to the points of the leaf."""
        cdef Tile* tile = &desk.tile
        cdef Rows rows = Rows(&desk.rows[0], tile.rows, PANEL if self.panels else 1)
        cdef Py_ssize_t r, p, start = self.nodes[leaf].start
        cdef int at
        tile.columns = self.size(leaf)
        for r in range(tile.rows):
            at = desk.positions[r]
            if self.panels:
                desk.rows[r] = self.panel_of(at) + <unsigned>self.slot[at] % PANEL
            else:
                desk.rows[r] = self.tree.row(at)
        if self.panels:
            kernels().distance.tile(
                &self.metric, rows, self.panel_of(<int>start), panels_for(tile.columns),
                tile.values, tile.stride,
            )
            return
        for p in range(panels_for(tile.columns)):
            pack(
                self.tree.rows, self.tree.order + start + p * PANEL,
                min(tile.columns - p * PANEL, PANEL), self.metric.features, desk.panel,
            )
            kernels().distance.tile(&self.metric, rows, desk.panel, 1, tile.values + p * PANEL, tile.stride)

    cdef void estimate(self, Desk* desk, int rows, int columns) noexcept nogil:
        """Fills the tile with the filter's bounds for two leaves that it has prepared."""
        self.choose_all(desk, rows)
        desk.tile.columns = self.size(columns)
        self.filter.bound(rows, columns, &desk.bases, &desk.tile)

    cdef Py_ssize_t sift(
        self, Desk* desk, const Sieve* sieve, int rows, int columns, double limit, bint* exact
    ) noexcept nogil:
        """Lists the pairs of two leaves that may pass the sieve, none of whose limits is above
        `limit`. The tile then holds their raw distances or, if not `exact`, lower bounds."""
        cdef int first_column = self.nodes[columns].start
        cdef Py_ssize_t found
        exact[0] = self.filter is None
        if self.prunes:
            self.bound_points(desk, rows, self.tree.box(columns), False)
            desk.tile.rows = kernels().search.sift_rows(
                sieve, desk.bounds, self.size(rows), self.nodes[rows].start, desk.positions
            )
            if not desk.tile.rows:
                return 0
        elif exact[0]:
            self.choose_all(desk, rows)
        else:
            if self.filter.prepare(rows, columns, LOWER, &desk.bases) >= limit:
                return 0
            self.estimate(desk, rows, columns)
            found = kernels().search.sift(sieve, &desk.tile, first_column, desk.pairs)
            if not worth_measuring(desk, found):
                return found
            exact[0] = True
        self.measure(desk, columns)
        return kernels().search.sift(sieve, &desk.tile, first_column, desk.pairs)
