"""What a survey knows of the pairs that it did not list, for an index in another order.

Such a pair is no nearer than the *floor* of either point. That says little about a point in a group
that is larger than its list. But the survey also kept *gaps*: the least bound from each of its
leaves to each *cell*, a run of its leaves. These tell that two groups are far apart.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.index.kdtree cimport Node


@cython.final
cdef class Floors:
    """By position in `tree`: a point's floor, its *home*, a row of `gaps`, and its column there."""

    def __init__(self, KdTree tree, floors, gaps, homes, cells):
        cdef Py_ssize_t number
        cdef int leaf
        self.tree, self.of_points, self.gaps, self.homes = tree, floors, gaps, homes
        self.of_leaves = np.empty(tree.node_count)
        self.cells = listed = np.empty((tree.node_count, MOST_CELLS), np.int32)
        self.cell_counts = np.zeros(tree.node_count, np.int32)
        for number in range(tree.leaf_count):
            leaf = tree.leaves[number]
            points = slice(tree.nodes[leaf].start, tree.nodes[leaf].stop)
            self.of_leaves[leaf] = floors[points].min()
            own = np.unique(cells[points])
            if len(own) <= MOST_CELLS:
                listed[leaf, :len(own)], self.cell_counts[leaf] = own, len(own)

    cdef void bound(self, int rows, int columns, double* out) noexcept nogil:
        """From each point of one leaf to those of another with which it is not listed."""
        cdef Node node = self.tree.nodes[rows]
        cdef Py_ssize_t i, k, count = self.cell_counts[columns]
        cdef double gap
        for i in range(node.start, node.stop):
            gap = INFINITY if count else 0
            for k in range(count):
                gap = min(gap, self.gaps[self.homes[i], self.cells[columns, k]])
            out[i - node.start] = max(self.of_points[i], self.of_leaves[columns], gap)
