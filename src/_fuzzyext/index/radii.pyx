"""The Euclidean distances of an index's points from a centre."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy

from _fuzzyext.index.index cimport Desk
from _fuzzyext.index.tiles cimport bound_points


@cython.final
cdef class Radii(Job):
    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Desk* desk = self.index.desks[worker]
        cdef Py_ssize_t number, i
        cdef double greatest
        cdef int leaf, count
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            leaf, greatest = self.index.tree.leaves[number], 0
            count = self.index.size(leaf)
            bound_points(self.index, desk, leaf, self.centre, False, desk.bounds)
            take_roots(desk.bounds, count, self.of_point + self.index.nodes[leaf].start)
            for i in range(count):
                greatest = max(greatest, desk.bounds[i])
            self.of_node[leaf] = sqrt(greatest)
        return 0


cdef void find_centre(Index index, double* centre) noexcept:
    """The middle of the box, which finds a circle's or a sphere's centre almost exactly.

    In more dimensions a few outliers set the box, and the mean of the leaves' middles is nearer.
    """
    cdef Py_ssize_t leaf, k, features = index.metric.features
    cdef const double* box = index.tree.box(0)
    cdef double share
    for k in range(features):
        centre[k] = (box[k] + box[features + k]) / 2 if features <= 3 else 0
    for leaf in range(index.tree.leaf_count if features > 3 else 0):
        box = index.tree.box(index.tree.leaves[leaf])
        share = 0.5 * index.size(index.tree.leaves[leaf]) / index.tree.count
        for k in range(features):
            centre[k] += share * (box[k] + box[features + k])


cdef Radii radii_of(Index index, Radii other):
    cdef Radii radii = Radii()
    cdef Py_ssize_t node, right, features = index.metric.features
    radii.arena, radii.index = Arena(), index
    radii.centre = <double*>radii.arena.take(2 * features, sizeof(double))
    radii.of_point = <double*>radii.arena.take(index.tree.count, sizeof(double))
    radii.of_node = <double*>radii.arena.take(index.tree.node_count, sizeof(double))
    if other is None:
        find_centre(index, radii.centre)
    else:
        memcpy(radii.centre, other.centre, features * sizeof(double))
    memcpy(radii.centre + features, radii.centre, features * sizeof(double))
    index.builders.map(radii, index.tasks())
    for node in range(index.tree.node_count - 1, -1, -1):
        right = index.nodes[node].right
        if right:
            radii.of_node[node] = max(radii.of_node[node + 1], radii.of_node[right])
    return radii
