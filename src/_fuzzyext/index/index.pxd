cimport cython

from _fuzzyext.index.boxes cimport box_bound
from _fuzzyext.index.filter cimport Bases, Filter
from _fuzzyext.index.floors cimport Floors
from _fuzzyext.index.kdtree cimport DEPTH, KdTree, Node
from _fuzzyext.rows.packed cimport Packed
from _fuzzyext.rows.source cimport Source
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.metric cimport PANEL, Metric
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Tile

ctypedef struct Visit:
    int node
    double bound

# One worker's scratch space.
ctypedef struct Desk:
    Tile tile
    bint exact  # whether the tile holds distances, not bounds
    int* pairs  # those that passed the sieve
    double* panel  # followed by a row of zeros
    double* room  # to read a leaf of dense rows and one more, or for a tile of packed ones
    # Boxes. A point is a box with equal corners.
    double* own_mirror  # the searching leaf's, reflected through the centre of all points
    double* other_mirror  # the same for the leaf that it is compared with
    double* row_centre  # the middle of the box of the tile's rows
    double* column_centre
    int depth
    Visit pending[DEPTH]
    int chosen[LARGEST_LEAF]
    const double* rows[LARGEST_LEAF]
    double bounds[LARGEST_LEAF]
    Bases bases


cdef inline void start_walk(Desk* desk, int node, double bound) noexcept nogil:
    desk.pending[0], desk.depth = Visit(node, bound), 1


cdef inline Visit next_visit(Desk* desk) noexcept nogil:
    desk.depth -= 1
    return desk.pending[desk.depth]


cdef inline void plan_visits(Desk* desk, Visit a, Visit b, bint far) noexcept nogil:
    """The nearer of the two comes next; the farther, if `far`."""
    cdef bint a_first = (a.bound <= b.bound) != far
    desk.pending[desk.depth + a_first] = a
    desk.pending[desk.depth + (not a_first)] = b
    desk.depth += 2


@cython.final
cdef class Index:
    cdef Arena arena, panel_arena
    cdef object points
    cdef readonly object twins  # for each row, the first row that equals it
    cdef Team team  # for the searches
    cdef Team builders  # for single passes over the points: no more workers, and often fewer
    cdef Metric metric
    cdef Packed packed  # None for dense rows
    cdef KdTree tree  # of packed rows, a tree of their sizes
    cdef Node* nodes
    cdef int border  # the position where the second set of points starts, if there are two
    cdef bint large_leaves  # a task is then one leaf, and one tile takes long
    cdef readonly bint prunes  # whether boxes rule most pairs out
    cdef bint dear_tiles  # whether each takes so long that Ctrl-C is looked for after it
    cdef bint selects  # whether single points are tested against boxes too
    cdef Filter filter  # or None
    cdef bint coarse  # whether its codes have 8 bits
    cdef Floors floors  # or None. If given, `choose` may pass over the pairs that a survey listed
    cdef double* panels  # NULL if the filter has no use for them
    cdef int* slot  # of each position in the panels
    cdef Desk** desks
    cdef Py_ssize_t group  # the number of leaves in a task

    cdef int equip(self) except -1
    cdef void shed(self) noexcept
    cdef Index subset(self, positions, bint small)
    cdef int plant(self, int border, bint small) except -1
    cdef int plant_dense(
        self, Source source, const int[::1] distinct, bint small, const unsigned char* camps
    ) except -1
    cdef int plant_in_order(self, Source source, const int[::1] order, int leaf_size) except -1
    cdef int plant_packed(self, order) except -1
    cdef int lay_desks(self, int leaf_size, Py_ssize_t room) except -1
    cdef Py_ssize_t tasks(self) noexcept nogil
    cdef double raw(self, Desk* desk, int i, int j) noexcept nogil

    cdef inline Py_ssize_t first_leaf(self, Py_ssize_t task) noexcept nogil:
        """A task's leaves go from its first up to the next task's first."""
        return min(task * self.group, self.tree.leaf_count)

    cdef inline int size(self, int node) noexcept nogil:
        return self.nodes[node].stop - self.nodes[node].start

    cdef inline int partner(self, int leaf) noexcept nogil:
        """The node that holds the points to which this leaf's points are compared."""
        if not self.border:
            return 0
        return self.nodes[0].right if self.nodes[leaf].start < self.border else 1

    cdef inline Visit visit(self, Desk* desk, int origin, int node, bint far) noexcept nogil:
        cdef const double* a = self.tree.box(origin)
        cdef const double* b = self.tree.box(node)
        if self.packed is not None:
            return Visit(node, self.packed.bound(a, b, far))
        return Visit(node, box_bound(&self.metric, a, b, far, desk.panel))

    cdef inline void descend(self, Desk* desk, int origin, int node, bint far) noexcept nogil:
        plan_visits(
            desk, self.visit(desk, origin, node + 1, far),
            self.visit(desk, origin, self.nodes[node].right, far), far,
        )

    cdef inline void descend_to(self, Desk* desk, int leaf, bint onward) noexcept nogil:
        """Starts a walk at the leaf itself; its sibling comes next, then its parent's, and so on.

        An `onward` walk leaves out all that is to the left of the leaf.
        """
        cdef int right, sibling, node = 0
        desk.depth = 0
        while node != leaf:
            right = self.nodes[node].right
            if leaf < right or not onward:
                sibling = right if leaf < right else node + 1
                desk.pending[desk.depth] = self.visit(desk, leaf, sibling, False)
                desk.depth += 1
            node = node + 1 if leaf < right else right
        desk.pending[desk.depth] = Visit(leaf, 0)
        desk.depth += 1

    cdef inline const double* panel_of(self, int position) noexcept nogil:
        return self.panels + (self.slot[position] & -PANEL) * self.metric.features
