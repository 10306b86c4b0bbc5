"""Distinct points in a kd-tree, stored so that a search can compare two leaves quickly.

Every search walks the tree from a leaf, rules out nodes by their boxes, and looks at a *tile*
of raw distances for each leaf that is left. Where boxes prune well, leaves are small and tiles
are exact. Where they do not, leaves are large and the product filter bounds each tile first.
Bits and sparse rows have large leaves and exact tiles: see rows/packed.pyx.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from _fuzzyext.index.distinct cimport find_twins
from _fuzzyext.index.kdtree cimport FEW_FEATURES, build_tree
from _fuzzyext.index.precision cimport coarse_codes_serve
from _fuzzyext.rows.kinds cimport packed_of
from _fuzzyext.rows.source cimport doubles, pack, source_of
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.metric cimport (
    MINKOWSKI, SQUARES, folds_differences, metric_of, pair_cost, panels_for,
)
from _fuzzyext.simd.overlap_kernels cimport BLOCK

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
            self.index.builders.check(worker)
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
    index.panel_arena = Arena()
    index.panels = <double*>index.panel_arena.take(slots * index.metric.features, sizeof(double))
    job.index = index
    return index.builders.map(job, index.tasks())


cdef int leaf_size_for(const Metric* metric, bint small) noexcept:
    """A larger leaf shares the cost of a visit among more pairs, but its box rules out fewer."""
    if metric.fold == MINKOWSKI:  # each term takes a power, so a visit is cheap beside its tile
        return 16 if metric.features > 64 else 32
    if not small:
        return LARGEST_LEAF
    return 64 if metric.features <= 3 else 96  # in more dimensions a box rules out less anyway


cdef Index successor(Index old):
    """An index of the same points, still without a tree. The old one is shed, to make room."""
    cdef Index new = Index.__new__(Index)
    old.shed()
    new.arena, new.points, new.metric, new.twins = Arena(), old.points, old.metric, old.twins
    new.team, new.builders, new.coarse = old.team, old.builders, old.coarse
    return new


@cython.final
cdef class Index:
    """With a `border`, searches compare only the rows before it with the rows from it on.

    With `small`, the leaves are small and the tiles exact, whatever the number of features.
    """

    def __init__(self, points, call, int border=0, bint small=False):
        cdef double n = len(points.rows), features = points.rows.shape[1]
        self.arena, self.points, self.metric = Arena(), points, metric_of(points)
        self.packed = packed_of(points)
        if self.packed is not None:
            features = self.packed.cost()
        # Rough nanoseconds of work: a search with boxes or, if that is less, one without.
        self.team = Team(call, n * min(40 * features * features, 300 + n * features / 100))
        self.builders = Team(call, n * (10 + features / 2))
        self.team.size = max(self.team.size, self.builders.size)
        self.plant(border, small)
        self.dear_tiles = self.large_leaves or pair_cost(&self.metric) > CHEAP_PAIR
        if self.packed is None:
            self.coarse = (
                self.metric.fold == SQUARES and not self.prunes and coarse_codes_serve(self.tree)
            )
            self.equip()

    cdef int equip(self) except -1:
        """Makes what the tiles of dense rows are computed from."""
        cdef Py_ssize_t features = self.metric.features
        if self.metric.fold == SQUARES and self.large_leaves:
            self.filter = Filter()
            self.filter.build(self.tree, self.builders, self.coarse)
        # Panels are a float64 copy. Wide rows get none beside codes, or if they are narrower.
        cdef bint lean = self.filter is not None or (self.large_leaves and self.tree.source.room)
        self.selects = self.prunes and (not lean or features <= MOST_TO_SELECT)
        if self.selects or not lean:
            pack_leaves(self)
        return 0

    cdef void shed(self) noexcept:
        """Frees that again. Searches still work, but slowly."""
        self.filter, self.panel_arena, self.panels, self.selects = None, None, NULL, False

    def rearranged(self, positions):
        """An index of the same points in this order. This one is shed, to make room."""
        cdef Index new = successor(self)
        new.packed, new.dear_tiles = packed_of(self.points), True
        if new.packed is not None:
            new.plant_packed(self.order[positions])
        else:
            new.plant_in_order(self.tree.source, self.order[positions], LARGEST_LEAF)
            new.lay_desks(LARGEST_LEAF, (LARGEST_LEAF + 1) * self.tree.source.room)
            new.equip()
        return new

    def by_camp(self, camps):
        """An index of the same dense points in which no leaf mixes two camps. This one is shed.

        There are up to MOST_CAMPS, given by position. Also returns each new position's old one.
        """
        cdef Index new = successor(self)
        new.border, new.dear_tiles = self.border, self.dear_tiles
        order, positions = self.order, np.arange(self.tree.count, dtype=np.int32)
        by_row, old = np.empty(len(self.twins), np.uint8), np.empty(len(self.twins), np.int32)
        by_row[order], old[order] = camps, positions
        cdef const unsigned char[::1] camp = by_row
        rows = order[np.lexsort((camps, positions >= self.border))]
        new.plant_dense(self.tree.source, rows, not self.large_leaves, &camp[0])
        new.equip()
        return new, old[new.order]

    @property
    def is_dense(self):
        return self.packed is None

    @property
    def features(self):
        return self.metric.features

    def __len__(self):
        return self.tree.count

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
        """Builds the tree of the distinct rows."""
        cdef int i, count = 0, n = <int>len(self.points.rows)
        cdef Source source = doubles(NULL, 0)
        if self.packed is None:
            source = source_of(self.points.rows)
        self.twins, firsts = np.empty(n, np.int32), np.empty(n, np.int32)
        cdef int[::1] twin = self.twins, distinct = firsts
        if border:
            find_twins(source, self.packed, 0, border, &twin[0], self.builders)
        find_twins(source, self.packed, border, n, &twin[0], self.builders)
        for i in range(n):
            if i == border:
                self.border = count
            distinct[count] = i
            count += twin[i] == i
        if self.packed is None:
            return self.plant_dense(source, distinct[:count], small, NULL)
        sizes = np.asarray(<double[:self.packed.count]>self.packed.sizes)
        for side in firsts[:self.border], firsts[self.border:count]:
            side[:] = side[sizes[side].argsort(kind="stable")]  # so that a leaf's sizes are alike
        return self.plant_packed(firsts[:count])

    cdef int plant_dense(
        self, Source source, const int[::1] distinct, bint small, const unsigned char* camps
    ) except -1:
        """With leaves of the size that suits the rows."""
        cdef int count = <int>distinct.shape[0]
        small |= source.features <= FEW_FEATURES or count < FEWEST_TO_FILTER
        small |= self.metric.fold == MINKOWSKI  # its tiles are dear
        small &= folds_differences(&self.metric)
        cdef int leaf_size = leaf_size_for(&self.metric, small)
        self.large_leaves = not small
        self.tree = build_tree(
            source, &distinct[0], count, leaf_size, self.border, self.builders, False, camps
        )
        self.lay_desks(leaf_size, (leaf_size + 1) * source.room)
        self.nodes = self.tree.nodes
        cdef int per_task = min(max(count // 4, LEAST_TASK), LARGEST_TASK)
        self.group = (per_task + leaf_size - 1) // leaf_size if small else 1
        self.prunes = small or (folds_differences(&self.metric) and boxes_prune(self))
        return 0

    cdef int plant_in_order(self, Source source, const int[::1] order, int leaf_size) except -1:
        self.tree = build_tree(
            source, &order[0], order.shape[0], leaf_size, self.border, self.builders, True
        )
        self.nodes, self.large_leaves, self.group = self.tree.nodes, True, 1
        return 0

    cdef int plant_packed(self, order) except -1:
        """Each leaf is a block."""
        self.plant_in_order(doubles(self.packed.sizes, 1), order, BLOCK)
        self.packed.arrange(self.tree.order, self.tree.count, self.border, BLOCK, self.builders)
        return self.lay_desks(BLOCK, self.packed.room)

    cdef int lay_desks(self, int leaf_size, Py_ssize_t room) except -1:
        cdef Py_ssize_t worker, features = self.tree.features, box = 2 * features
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
            desk.room = <double*>self.arena.take(room, sizeof(double))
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
        if self.packed is not None:
            return self.packed.raw(self.tree.order[i], self.tree.order[j])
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
