cimport cython

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team

cdef enum:
    FEW_FEATURES = 6  # up to here boxes always prune
    DEPTH = 900  # above the leaf size no split is more lopsided than 1 to 31, so no tree is deeper

# Nodes are in preorder: the root is 0, and a node's left child is the next node.
ctypedef struct Node:
    int start, stop  # its range of positions
    int right  # 0 in a leaf


@cython.final
cdef class KdTree:
    cdef Arena arena
    cdef const double* rows
    cdef Py_ssize_t features, count, node_count, leaf_count
    cdef int* order  # the row at each position
    cdef Node* nodes
    cdef int* leaves  # their nodes, from left to right
    cdef double* boxes  # for each node, the least value of each feature, then the greatest

    cdef inline const double* box(self, Py_ssize_t node) noexcept nogil:
        return self.boxes + 2 * node * self.features

    cdef inline const double* row(self, Py_ssize_t position) noexcept nogil:
        return self.rows + self.order[position] * self.features


# A tree over `count` rows: the chosen ones, or the first. The caller keeps `rows` alive.
# A `border` above 0 puts that many rows in the root's left child and the rest in its right.
cdef KdTree build_tree(
    const double* rows, Py_ssize_t features, const int* chosen, Py_ssize_t count,
    int leaf_size, int border, Team team,
)
