"""Centres in a kd-tree, for few dimensions.

A union stays in the slot of its larger part and the boxes follow it. They drift into each other as
classes grow, so the tree is built anew whenever half of the classes are gone.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t

from _fuzzyext.index.kdtree cimport DEPTH, KdTree, Node, build_tree
from _fuzzyext.linkage.centres cimport Centres
from _fuzzyext.linkage.johnson cimport Candidate
from _fuzzyext.linkage.updates cimport Rule
from _fuzzyext.rows.source cimport doubles
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport CentrePanels, Nearest, lane_of
from _fuzzyext.simd.metric cimport PANEL, panels_for

cdef enum:
    LEAF_SIZE = 64

ctypedef struct Pending:
    double bound
    int32_t cell


cdef class Indexed(Centres):
    """A slot is a position in the kd-tree. Its nodes are called cells, since classes are nodes."""

    cdef KdTree index
    cdef Arena cell_arena
    cdef Py_ssize_t living
    cdef int32_t* parent  # of each cell
    cdef int32_t* filled  # the number of classes in each leaf cell
    cdef double* lightest  # the greatest lightness in each cell
    cdef int32_t* cell_of  # each slot
    cdef CentrePanels spare
    cdef double* rows

    cdef int arrange(self, Py_ssize_t slots) except -1:
        """Builds the tree over the classes in the first `slots` slots, and moves them into it."""
        cdef Arena scratch = Arena()
        cdef Py_ssize_t slot, k, count = 0, features = self.panels.features
        cdef int32_t* nodes = <int32_t*>scratch.take(self.living, sizeof(int32_t))
        cdef int32_t node
        with nogil:
            for slot in range(slots):
                if self.node_in[slot] >= 0:
                    for k in range(features):
                        self.rows[count * features + k] = (
                            self.panels.coarse[lane_of(slot, features) + k * PANEL]
                        )
                    nodes[count] = self.node_in[slot]
                    count += 1
        cdef Team team = Team(self.team.call, 50.0 * count)
        self.index = build_tree(doubles(self.rows, features), NULL, count, LEAF_SIZE, 0, team)
        self.panels, self.spare = self.spare, self.panels
        with nogil:
            for slot in range(count):
                if slot % 4096 == 0:
                    self.team.check(0)
                node = nodes[self.index.order[slot]]
                self.copy(&self.spare, self.slot_of[node], slot, node)
            for slot in range(count, panels_for(count) * PANEL):
                self.vacate(slot)
        return self.link_cells()

    cdef int link_cells(self) except -1:
        cdef Py_ssize_t cell, slot
        cdef Node node
        self.cell_arena = Arena()
        self.parent = <int32_t*>self.cell_arena.take(self.index.node_count, sizeof(int32_t))
        self.filled = <int32_t*>self.cell_arena.take(self.index.node_count, sizeof(int32_t))
        self.lightest = <double*>self.cell_arena.zeros(self.index.node_count, sizeof(double))
        with nogil:
            for cell in reversed(range(self.index.node_count)):
                node = self.index.nodes[cell]
                if node.right:
                    self.parent[cell + 1] = self.parent[node.right] = cell
                else:
                    self.filled[cell] = node.stop - node.start
                    for slot in range(node.start, node.stop):
                        self.cell_of[slot] = cell
                self.refit(cell)
        return 0

    cdef bint refit(self, Py_ssize_t cell) noexcept nogil:
        """Fits a cell's bounds to its content, and says whether they changed."""
        cdef Node node = self.index.nodes[cell]
        cdef Py_ssize_t k, slot, at, features = self.panels.features
        cdef double* box = <double*>self.index.box(cell)
        cdef const double* left = box + 2 * features
        cdef const double* right = self.index.box(node.right)
        cdef double low, high, value, slack, lightest = 0
        cdef bint changed = False
        for k in range(features):
            if node.right:
                low, high = min(left[k], right[k]), max(left[features + k], right[features + k])
                lightest = max(self.lightest[cell + 1], self.lightest[node.right])
            else:
                low, high = INFINITY, -INFINITY
                for slot in range(node.start, node.stop):
                    if self.node_in[slot] >= 0:
                        at = lane_of(slot, features) + k * PANEL
                        value = self.panels.coarse[at]
                        slack = fabs(value) * DBL_EPSILON if self.panels.fine[at] else 0
                        low, high = min(low, value - slack), max(high, value + slack)
                        lightest = max(lightest, self.panels.lightness[slot])
            changed |= low != box[k] or high != box[features + k]
            box[k], box[features + k] = low, high
        changed |= lightest != self.lightest[cell]
        self.lightest[cell] = lightest
        return changed

    cdef void refit_upwards(self, Py_ssize_t cell) noexcept nogil:
        while self.refit(cell) and cell:
            cell = self.parent[cell]

    cdef inline Pending bounded(self, Py_ssize_t slot, int32_t cell) noexcept nogil:
        """A cell with a lower bound on its costs from a slot. That of an empty one is infinite."""
        cdef Py_ssize_t k, features = self.panels.features, at = lane_of(slot, features)
        cdef const double* box = self.index.box(cell)
        cdef double coarse, fine, gap, total = 0
        for k in range(features):
            coarse, fine = self.panels.coarse[at + k * PANEL], self.panels.fine[at + k * PANEL]
            gap = max((box[k] - coarse) - fine, (coarse - box[features + k]) + fine)
            gap += fabs(gap)  # twice its positive part, without a branch
            total += gap * gap
        return Pending(0.25 * total / (self.panels.lightness[slot] + self.lightest[cell]), cell)

    cdef void descend(self, Py_ssize_t slot, Pending top, Nearest* best) noexcept nogil:
        cdef Pending pending[DEPTH]
        cdef Pending near, far
        cdef Py_ssize_t depth = 1
        cdef Node node
        pending[0] = top
        while depth:
            depth -= 1
            if pending[depth].bound >= best.cost:
                continue
            node = self.index.nodes[pending[depth].cell]
            if node.right:
                near = self.bounded(slot, pending[depth].cell + 1)
                far = self.bounded(slot, node.right)
                pending[depth + (near.bound <= far.bound)] = near
                pending[depth + (near.bound > far.bound)] = far
                depth += 2
            else:
                kernels().linkage.nearest_centre(
                    &self.panels, slot, node.start // PANEL, node.start // PANEL,
                    panels_for(node.stop), best,
                )

    cdef Nearest nearest_to(self, Py_ssize_t slot) noexcept nogil:
        cdef Nearest best = Nearest(INFINITY, -1)
        cdef int32_t parent, cell = self.cell_of[slot]
        cdef Pending other
        self.descend(slot, Pending(0, cell), &best)
        while cell and best.cost > 0:
            parent = self.parent[cell]
            other = self.bounded(
                slot, self.index.nodes[parent].right if cell == parent + 1 else parent + 1
            )
            if other.bound < best.cost:
                self.descend(slot, other, &best)
            cell = parent
        return best

    cdef int search(self, int32_t node, Nearest* nearest) except -1 nogil:
        nearest[0] = self.as_node(self.nearest_to(self.slot_of[node]))
        return 0

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        cdef int32_t emptied = self.cell_of[self.unite(pair, node)]
        cdef Py_ssize_t slot = self.slot_of[node]
        self.living -= 1
        self.filled[emptied] -= 1
        if 2 * self.living <= self.index.count and self.index.node_count > 1:
            with gil:
                self.arrange(self.index.count)
        else:
            if self.filled[emptied] % PANEL == 0:  # meanwhile the bounds are loose, but hold
                self.refit_upwards(emptied)
            if self.bounded(slot, self.cell_of[slot]).bound > 0:
                self.refit_upwards(self.cell_of[slot])
        return self.search(node, nearest)

    cdef double remaining(self, double left) noexcept nogil:
        return left


def by_index(const double[:, ::1] rows, Rule rule, weights, call):
    cdef Indexed classes = Indexed()
    cdef Py_ssize_t n = rows.shape[0], features = rows.shape[1]
    classes.load(rows, weights, rule, n, Team(call, 100.0 * n * features))
    classes.living, classes.spare = n, classes.new_panels(n, features)
    classes.rows = <double*>classes.arena.take(n * features, sizeof(double))
    classes.cell_of = <int32_t*>classes.arena.take(n, sizeof(int32_t))
    classes.arrange(n)
    return classes.tree(False)
