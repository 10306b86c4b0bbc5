"""Centres in a kd-tree, for few dimensions.

A union stays in the slot of its larger part and the boxes follow it. They drift into each other as
classes grow, so the tree is built anew whenever half of the classes are gone.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs

from _fuzzyext.index.kdtree cimport DEPTH, Node, build_tree
from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.rows.source cimport doubles
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport lane_of
from _fuzzyext.simd.metric cimport PANEL, panels_for

cdef enum:
    LEAF_SIZE = 64  # scanning eight panels costs about as much as a step down the tree saves
    STRIP = 64  # leaves, or as many leaves' worth of slots, in a task

ctypedef enum Phase:
    GATHERING
    MOVING
    FITTING


cdef class Arranging(Job):
    cdef Indexed classes
    cdef Phase phase
    cdef Py_ssize_t count

    cdef int perform(self, Phase phase, Py_ssize_t count, Team team) except -1:
        cdef Py_ssize_t strip = STRIP * LEAF_SIZE if phase == GATHERING else STRIP
        self.phase, self.count = phase, count
        return team.map(self, (count + strip - 1) // strip)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t at, strip = STRIP * LEAF_SIZE if self.phase == GATHERING else STRIP
        for at in range(task * strip, min((task + 1) * strip, self.count)):
            if self.phase == GATHERING:
                self.gather(at)
                continue
            if self.phase == MOVING:
                self.move_in(self.classes.index.leaves[at])
            self.classes.refit(self.classes.index.leaves[at])
        return 0

    cdef inline void gather(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t k, features = self.classes.panels.features
        cdef Py_ssize_t slot = self.classes.origins[row], lane = lane_of(slot, features)
        self.classes.nodes[row] = self.classes.node_in[slot]
        for k in range(features):
            self.classes.rows[row * features + k] = self.classes.panels.coarse[lane + k * PANEL]

    cdef inline void move_in(self, int32_t cell) noexcept nogil:
        cdef Node leaf = self.classes.index.nodes[cell]
        cdef Py_ssize_t slot, row
        self.classes.filled[cell] = leaf.stop - leaf.start
        for slot in range(leaf.start, leaf.stop):
            row = self.classes.index.order[slot]
            self.classes.copy(
                &self.classes.spare, self.classes.origins[row], slot, self.classes.nodes[row]
            )
            self.classes.cell_of[slot] = cell


cdef inline Pending bounded(Indexed classes, Py_ssize_t slot, int32_t cell) noexcept nogil:
    """A cell with a lower bound on its costs from a slot. That of an empty one is infinite."""
    cdef const CentrePanels* panels = &classes.panels
    cdef Py_ssize_t k, features = panels.features, at = lane_of(slot, features)
    cdef const double* box = classes.index.box(cell)
    cdef double coarse, fine, gap, total = 0
    for k in range(features):
        coarse, fine = panels.coarse[at + k * PANEL], panels.fine[at + k * PANEL]
        gap = max((box[k] - coarse) - fine, (coarse - box[features + k]) + fine)
        gap += fabs(gap)  # twice its positive part, without a branch
        total += gap * gap
    return Pending(0.25 * total / (panels.lightness[slot] + classes.lightest[cell]), cell)


cdef class Indexed(Centres):
    """A slot is a position in the kd-tree. Its nodes are called cells, since classes are nodes."""

    cdef int begin(self, const double[:, ::1] rows, weights, Rule rule, call) except -1:
        cdef Py_ssize_t n = rows.shape[0], features = rows.shape[1]
        self.load(rows, weights, rule, n, Team(call, 100.0 * n * features))
        self.spare = self.new_panels(n, features)
        self.rows = <double*>self.arena.take(n * features, sizeof(double))
        self.cell_of = <int32_t*>self.arena.take(3 * n, sizeof(int32_t))
        self.origins, self.nodes = self.cell_of + n, self.cell_of + 2 * n
        return self.arrange(n)

    cdef int arrange(self, Py_ssize_t slots) except -1:
        """Builds the tree over the classes in the first `slots` slots, and moves them into it."""
        cdef Py_ssize_t slot, cell, count = 0
        for slot in range(slots):
            self.origins[count] = slot
            count += self.node_in[slot] >= 0
        # A team of its own, since the call's may be in the middle of a job.
        cdef Team team = Team(self.team.call, 50.0 * count)
        cdef Arranging job = Arranging()
        team.done, job.classes = self.team.done, self
        job.perform(GATHERING, count, team)
        self.index = build_tree(
            doubles(self.rows, self.panels.features), NULL, count, LEAF_SIZE, 0, team
        )
        self.cell_arena = Arena()
        self.parent = <int32_t*>self.cell_arena.take(self.index.node_count, sizeof(int32_t))
        self.filled = <int32_t*>self.cell_arena.take(self.index.node_count, sizeof(int32_t))
        self.lightest = <double*>self.cell_arena.zeros(self.index.node_count, sizeof(double))
        self.panels, self.spare = self.spare, self.panels
        job.perform(MOVING, self.index.leaf_count, team)
        for slot in range(count, panels_for(count) * PANEL):
            self.vacate(slot)
        for cell in reversed(range(self.index.node_count)):
            if self.index.nodes[cell].right:
                self.parent[cell + 1] = self.parent[self.index.nodes[cell].right] = cell
                self.refit(cell)
        return 0

    cdef int refit_all(self) except -1:
        cdef Arranging job = Arranging()
        cdef Py_ssize_t cell
        job.classes = self
        job.perform(FITTING, self.index.leaf_count, self.team)
        for cell in reversed(range(self.index.node_count)):
            if self.index.nodes[cell].right:
                self.refit(cell)
        return 0

    cdef bint is_half_empty(self) noexcept nogil:
        return 2 * self.living() <= self.index.count and self.index.node_count > 1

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
                near = bounded(self, slot, pending[depth].cell + 1)
                far = bounded(self, slot, node.right)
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
            other = bounded(
                self, slot, self.index.nodes[parent].right if cell == parent + 1 else parent + 1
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
        self.filled[emptied] -= 1
        if self.is_half_empty():
            with gil:
                self.arrange(self.index.count)
        else:
            if self.filled[emptied] % PANEL == 0:  # meanwhile the bounds are loose, but hold
                self.refit_upwards(emptied)
            if bounded(self, slot, self.cell_of[slot]).bound > 0:
                self.refit_upwards(self.cell_of[slot])
        return self.search(node, nearest)

    cdef double remaining(self, double left) noexcept nogil:
        return left


def by_index(const double[:, ::1] rows, Rule rule, weights, call):
    """The linkage matrix, with costs for heights."""
    cdef Indexed classes = Indexed()
    classes.begin(rows, weights, rule, call)
    classes.merge_in_order(False)
    return classes.matrix
