"""Distinct points in a kd-tree, stored so that a search can compare two leaves quickly.

Every search walks the tree from a leaf, rules out nodes by their boxes, and looks at a *tile*
of raw distances for each leaf that is left. Where boxes prune well, leaves are small and tiles
are exact. Where they do not, leaves are large and the product filter bounds each tile first.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from _fuzzyext.index.distinct cimport find_twins
from _fuzzyext.index.kdtree cimport FEW_FEATURES, build_tree
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.metric cimport JACCARD, MINKOWSKI, SQUARES, metric_of, pack, panels_for

cdef enum:
    MOST_TO_SELECT = 32  # features; with more, panels beside the filter would cost too much memory
    LEAST_TASK = 512  # points, in small leaves
    LARGEST_TASK = 2048
    PROBES = 8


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
        cdef Py_ssize_t leaf, i
        cdef int* slot = self.index.slot
        cdef Node node
        for leaf in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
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
        self.team = Team(call, n * min(40 * features * features, 300 + n * features / 100))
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
    def is_bulky(self):
        """Whether it holds the points twice: exactly, and as the filter's codes."""
        return self.selects and self.filter is not None

    @property
    def order(self):
        """The row at each position."""
        return np.array(<int[:self.tree.count]>self.tree.order)

    cdef Index subset(self, positions, bint small):
        points = self.points._replace(rows=self.points.rows[self.order[positions]])
        return Index(points, self.team.call, small=small)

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
        if self.metric.fold == MINKOWSKI:
            leaf_size = 16 if features > 64 else 32
        self.lay_desks(leaf_size)
        self.tree = build_tree(
            &rows[0, 0], features, distinct, count, leaf_size, self.border, self.builders
        )
        self.nodes = self.tree.nodes
        cdef int per_task = min(max(count // 4, LEAST_TASK), LARGEST_TASK)
        self.group = (per_task + leaf_size - 1) // leaf_size if small else 1
        self.prunes = small or (self.metric.fold != JACCARD and boxes_prune(self))
        return 0

    cdef int lay_desks(self, int leaf_size) except -1:
        cdef Py_ssize_t worker, features = self.metric.features
        cdef Desk* desk
        self.desks = <Desk**>self.arena.take(self.team.size, sizeof(Desk*))
        for worker in range(self.team.size):
            desk = self.desks[worker] = <Desk*>self.arena.take(1, sizeof(Desk))
            desk.tile.stride, desk.tile.chosen = leaf_size + PANEL, &desk.chosen[0]
            desk.tile.values = <double*>self.arena.take(
                leaf_size * desk.tile.stride, sizeof(double)
            )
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
