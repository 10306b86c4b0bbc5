"""One pass over all pairs, which lists each point's likeliest nearest and farthest points.

Where boxes prune little, the time goes into tiles, and every search would compute all of them. The
survey computes each once and measures no pair. A point's *near list* has the points with the least
lower bounds, and its *far list* those with the greatest upper bounds. The last bound in a list
holds for all points that it lacks, so a search that measures the listed points can tell whether it
is done. Only the points that are left in doubt meet the others again.

The lists depend neither on the order of the tiles nor on the instruction set.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset

from _fuzzyext.index.filter cimport LOWER, LeafBases
from _fuzzyext.index.floors cimport Floors
from _fuzzyext.index.index cimport Desk
from _fuzzyext.index.kdtree cimport KdTree
from _fuzzyext.index.tiles cimport choose_all, estimate, measure
from _fuzzyext.runtime.grid cimport parts
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, panels_for
from _fuzzyext.simd.search_kernels cimport hidden

cdef enum:
    # Points times features, from which a pass costs a point more than its lists do.
    LEAST_FILTERED = 1 << 20
    LEAST_MEASURED = 1 << 18  # without a filter, where a tile costs several times as much
    FEWEST_FEATURES = 48  # with fewer, the lists would outweigh the rows
    FEWEST_POINTS = 1000  # several times the longest list
    CELLS = 512  # at most, so that the gaps take linear memory: about 20 bytes a point


def repays(Index index):
    """Whether a survey is likely to save time."""
    cdef Py_ssize_t count = index.tree.count, features = index.metric.features
    if index.packed is not None:
        if not index.points.is_sparse:
            return False  # bits have quick tiles, and their ties leave most points in doubt
        features = <Py_ssize_t>index.packed.cost()
    if index.prunes or index.border or count < FEWEST_POINTS or features < FEWEST_FEATURES:
        return False
    return count * features >= (LEAST_MEASURED if index.filter is None else LEAST_FILTERED)


@cython.final
cdef class Survey(Rounds):
    """Lists at least `near` and `far` points for each, which must be fewer than there are."""

    def __init__(self, Index index, Py_ssize_t near, Py_ssize_t far):
        self.index, self.near_arena, self.far_arena = index, Arena(), Arena()
        self.near = self.new_keeper(near, self.near_arena)
        self.far = self.new_keeper(far, self.far_arena)
        leaves = np.asarray(<int[:index.tree.leaf_count]>index.tree.leaves)
        homes = np.zeros(index.tree.node_count, np.int32)
        homes[leaves] = np.arange(len(leaves))
        self.homes, self.cells = homes, homes // <int>parts(len(leaves), CELLS)
        self.gaps = np.full((len(leaves), min(len(leaves), CELLS)), INFINITY)
        index.team.done = 0
        self.play(index, 0.9)
        index.shed()  # all that it still has to do is to measure single pairs

    def floored_index(self, positions):
        """An index of the points in this order, whose searches may pass over the listed pairs.

        It frees the near lists.
        """
        floors = self.floors[positions]
        self.near, self.near_arena = Keeper(0, NULL, NULL), None
        cdef Index new = self.index.rearranged(positions)
        cdef KdTree tree = self.index.tree
        leaves = np.asarray(<int[:tree.leaf_count]>tree.leaves)
        leaf_of = np.repeat(leaves, [self.index.size(leaf) for leaf in leaves])[positions]
        new.floors = Floors(
            new.tree, floors, self.gaps, np.take(self.homes, leaf_of), np.take(self.cells, leaf_of)
        )
        return new

    @property
    def floors(self):
        """By position, a raw distance that no point outside the near list is below."""
        cdef Py_ssize_t i
        result = np.empty(self.index.tree.count)
        cdef double[::1] floors = result
        for i in range(floors.shape[0]):
            floors[i] = floor_of(&self.near, i)
        return result

    cdef Keeper new_keeper(self, Py_ssize_t width, Arena arena) except *:
        cdef Py_ssize_t i, k, count = self.index.tree.count
        cdef Py_ssize_t limits = count + PANEL * self.index.tree.node_count
        cdef Keeper keeper
        keeper.width = panels_for(width) * PANEL
        keeper.keys = <double*>arena.take(count * (keeper.width + 1), sizeof(double))
        keeper.limits = <double*>arena.take(limits, sizeof(double))
        for i in range(limits):
            keeper.limits[i] = INFINITY
        for i in range(count):
            self.index.team.check(0)
            keeper.keys[i * (keeper.width + 1)] = -INFINITY
            for k in range(keeper.width):
                keys_of(&keeper, i)[k] = hidden()
        return keeper

    cdef Ends ends_of(self, int leaf, const double* slack) noexcept nogil:
        """Leaves' limits lie a panel apart, so that no worker reads what another is writing."""
        cdef Py_ssize_t start = self.index.nodes[leaf].start, at = start + PANEL * leaf
        return Ends(
            Keeper(self.near.width, keys_of(&self.near, start) - 1, self.near.limits + at),
            Keeper(self.far.width, keys_of(&self.far, start) - 1, self.far.limits + at), slack,
        )

    cdef int meet(self, int leaf, int other, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Ends rows = self.ends_of(leaf, desk.bases.rows.slack)
        cdef Ends columns = self.ends_of(other, desk.bases.columns.slack)
        choose_all(self.index, desk, leaf)
        if self.index.filter is None:
            memset(&desk.bases.rows, 0, sizeof(LeafBases))
            memset(&desk.bases.columns, 0, sizeof(LeafBases))
            measure(self.index, desk, leaf, self.index, other)
        else:
            self.index.filter.prepare(leaf, other, LOWER, &desk.bases)
            estimate(self.index, desk, leaf, other, LOWER, NULL)
        cdef double gap = kernels().survey.gather(&desk.tile, &rows, &columns)
        self.note_gap(leaf, other, gap)
        self.note_gap(other, leaf, gap)
        return 0

    cdef void note_gap(self, int leaf, int other, double gap) noexcept nogil:
        cdef double* least = &self.gaps[self.homes[leaf], self.cells[other]]
        least[0] = min(least[0], gap)
