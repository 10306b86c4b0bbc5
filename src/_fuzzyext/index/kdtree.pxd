cimport cython

from _fuzzyext.index.planes cimport SAMPLE
from _fuzzyext.rows.source cimport Source, read_row, read_value
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team

cdef enum:
    FEW_FEATURES = 6  # up to here boxes always prune
    MOST_CAMPS = 128  # each adds one to the depth
    DEPTH = 900  # no other split above the leaf size is more lopsided than 1 to 31: 680 of them

# Nodes are in preorder: the root is 0, and a node's left child is the next node.
ctypedef struct Node:
    int start, stop  # its range of positions
    int right  # 0 in a leaf


@cython.final
cdef class KdTree:
    cdef Arena arena
    cdef Source source
    cdef double* rooms
    cdef Py_ssize_t features, count, node_count, leaf_count
    cdef int* order  # the row at each position
    cdef Node* nodes
    cdef int* leaves  # their nodes, from left to right
    cdef double* boxes  # for each node, the least value of each feature, then the greatest

    cdef inline const double* box(self, Py_ssize_t node) noexcept nogil:
        return self.boxes + 2 * node * self.features

    cdef inline const double* row(self, Py_ssize_t position, double* room) noexcept nogil:
        return read_row(&self.source, self.order[position], room)

    cdef inline double value(self, Py_ssize_t position, Py_ssize_t feature) noexcept nogil:
        return read_value(&self.source, self.order[position], feature)

    cdef inline double* room(self, int worker) noexcept nogil:
        """For SAMPLE rows. Each worker of the team that built the tree has its own."""
        return self.rooms + worker * SAMPLE * self.source.room


# A tree over `count` rows: the chosen ones, or the first. The caller keeps the rows alive.
# A `border` above 0 puts that many rows in the root's left child and the rest in its right.
# If `in_order`, the rows stay as they are given, and only the last leaf of each side is not full.
# With `camps`, by row, each side's rows are chosen in order of camp, and no leaf mixes two.
cdef KdTree build_tree(
    Source source, const int* chosen, Py_ssize_t count, int leaf_size, int border, Team team,
    bint in_order=*, const unsigned char* camps=*,
)
