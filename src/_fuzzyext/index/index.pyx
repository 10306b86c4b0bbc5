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
from _fuzzyext.index.precision cimport coarse_codes_serve
from _fuzzyext.rows.source cimport Source, pack, source_of
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.metric cimport (
    MINKOWSKI, SQUARES, folds_differences, metric_of, pair_cost, panels_for,
)

cdef enum:
    MOST_TO_SELECT = 32  # features; with more, panels beside the filter would cost too much memory
    FEWEST_TO_FILTER = 400  # points; with fewer, the filter does not repay its making
    CHEAP_PAIR = 64  # terms; with more, a tile dwarfs a look at the clock
    # A task of small leaves has a quarter of the points, within these limits. Seeds are joined
    # within a task, so a larger one leaves less serial work, until it outgrows the cache.
    LEAST_TASK = 512
    LARGEST_TASK = 2048
    # The trial of the boxes decides by a majority, so a rough sample serves.
    PROBES = 8
    PROBED_LEAVES = 256
    PROBED_VALUES = 4096  # read in the search for a probe's neighbour, beyond its first PANEL rows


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
    cdef Py_ssize_t leaves = index.tree.leaf_count, step = 1 + leaves // PROBED_LEAVES, tried = 0
    cdef Py_ssize_t neighbours = PANEL + PROBED_VALUES // features
    cdef double* point = desk.row_centre
    cdef double radius
    cdef Node own
    for probe in range(PROBES):
        own = index.nodes[index.tree.leaves[(2 * probe + 1) * leaves // (2 * PROBES)]]
        memcpy(point, index.tree.row(own.start, desk.room), features * sizeof(double))
        memcpy(point + features, point, features * sizeof(double))
        radius = INFINITY
        for i in range(own.start + 1, min(own.stop, own.start + 1 + neighbours)):
            radius = min(radius, index.raw(desk, own.start, <int>i))
        for i in range(leaves // step):
            tried += 1
            near += radius > box_bound(
                &index.metric, point, index.tree.box(index.tree.leaves[i * step]), False, desk.panel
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
                &self.index.tree.source, self.index.tree.order, node.start, node.stop - node.start,
                self.index.tree.room(worker), <double*>self.index.panel_of(node.start),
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


cdef int leaf_size_for(const Metric* metric, bint small) noexcept:
    """A larger leaf shares the cost of a visit among more pairs, but its box rules out fewer."""
    if metric.fold == MINKOWSKI:  # each term takes a power, so a visit is cheap beside its tile
        return 16 if metric.features > 64 else 32
    if not small:
        return LARGEST_LEAF
    return 64 if metric.features <= 3 else 96  # in more dimensions a box rules out less anyway


@cython.final
cdef class Index:
    """With a `border`, searches compare only the rows before it with the rows from it on.

    With `small`, the leaves are small and the tiles exact, whatever the number of features.
    """

    def __init__(self, points, call, int border=0, bint small=False):
        cdef double n = len(points.rows), features = points.rows.shape[1]
        self.arena, self.points, self.metric = Arena(), points, metric_of(points)
        # Rough nanoseconds of work: a search with boxes or, if that is less, one without.
        self.team = Team(call, n * min(40 * features * features, 300 + n * features / 100))
        self.builders = Team(call, n * (10 + features / 2))
        self.team.size = max(self.team.size, self.builders.size)
        self.plant(border, small)
        self.dear_tiles = self.large_leaves or pair_cost(&self.metric) > CHEAP_PAIR
        if self.metric.fold == SQUARES and self.large_leaves:
            self.filter = Filter()
            coarse = not self.prunes and coarse_codes_serve(self.tree)
            self.filter.build(self.tree, self.builders, coarse)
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
        return Index(self.points.take(self.order[positions]), self.team.call, small=small)

    cdef int plant(self, int border, bint small) except -1:
        """Builds the tree of the distinct rows, with leaves of the size that suits them."""
        cdef Arena scratch = Arena()
        cdef int i, count = 0, n = <int>len(self.points.rows)
        cdef Source source = source_of(self.points.rows)
        self.twins = np.empty(n, np.int32)
        cdef int[::1] twin = self.twins
        cdef int* distinct = <int*>scratch.take(n, sizeof(int))
        if border:
            find_twins(source, 0, border, &twin[0], self.builders)
        find_twins(source, border, n, &twin[0], self.builders)
        for i in range(n):
            if i == border:
                self.border = count
            distinct[count] = i
            count += twin[i] == i

        small |= source.features <= FEW_FEATURES or count < FEWEST_TO_FILTER
        small |= self.metric.fold == MINKOWSKI  # its tiles are dear
        small &= folds_differences(&self.metric)
        cdef int leaf_size = leaf_size_for(&self.metric, small)
        self.large_leaves = not small
        self.tree = build_tree(source, distinct, count, leaf_size, self.border, self.builders)
        self.lay_desks(leaf_size)
        self.nodes = self.tree.nodes
        cdef int per_task = min(max(count // 4, LEAST_TASK), LARGEST_TASK)
        self.group = (per_task + leaf_size - 1) // leaf_size if small else 1
        self.prunes = small or (folds_differences(&self.metric) and boxes_prune(self))
        return 0

    cdef int lay_desks(self, int leaf_size) except -1:
        cdef Py_ssize_t worker, features = self.metric.features, box = 2 * features
        cdef Py_ssize_t room = self.tree.source.room
        cdef Desk* desk
        self.desks = <Desk**>self.arena.take(self.team.size, sizeof(Desk*))
        for worker in range(self.team.size):
            desk = self.desks[worker] = <Desk*>self.arena.take(1, sizeof(Desk))
            desk.tile.stride, desk.tile.chosen = leaf_size + PANEL, &desk.chosen[0]
            desk.tile.values = <double*>self.arena.take(
                leaf_size * desk.tile.stride, sizeof(double)
            )
            desk.pairs = <int*>self.arena.take(leaf_size * leaf_size, sizeof(int))
            desk.panel = <double*>self.arena.zeros((PANEL + 1) * features, sizeof(double))
            desk.room = <double*>self.arena.take((leaf_size + 1) * room, sizeof(double))
            desk.bases.room = desk.room
            desk.own_mirror = <double*>self.arena.take(4 * box, sizeof(double))
            desk.other_mirror = desk.own_mirror + box
            desk.row_centre = desk.other_mirror + box
            desk.column_centre = desk.row_centre + box
        return 0

    cdef Py_ssize_t tasks(self) noexcept nogil:
        return (self.tree.leaf_count + self.group - 1) // self.group

    cdef double raw(self, Desk* desk, int i, int j) noexcept nogil:
        """The raw distance between two positions."""
        cdef Py_ssize_t features = self.metric.features
        cdef const double* row
        cdef double* spare
        cdef double lanes[PANEL]
        if not self.panels:
            row, spare = self.tree.row(i, desk.room), desk.room + self.tree.source.room
            if self.metric.fold == SQUARES:
                return squared_distance(row, self.tree.row(j, spare), 1, features)
            pack(&self.tree.source, self.tree.order, j, 1, spare, desk.panel)
            kernels().distance.tile(&self.metric, Rows(&row, 1, 1), desk.panel, 1, lanes, 0)
            return lanes[0]
        row = self.panel_of(i) + self.slot[i] % PANEL
        if self.metric.fold == SQUARES:
            return squared_distance(row, self.panel_of(j) + self.slot[j] % PANEL, PANEL, features)
        kernels().distance.tile(&self.metric, Rows(&row, 1, PANEL), self.panel_of(j), 1, lanes, 0)
        return lanes[self.slot[j] % PANEL]
