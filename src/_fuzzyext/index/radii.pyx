"""The Euclidean distances of an index's points from a centre."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy

from _fuzzyext.index.index cimport Desk
from _fuzzyext.index.tiles cimport bound_points
from _fuzzyext.index.kdtree cimport FEW_FEATURES

cdef enum:
    FEWEST_TO_FIT = 4096  # points; with fewer, a poor centre costs less than the fit
    FITTED = 256  # points of the sample: a quarter of them is still ten for each unknown
    CLEARLY = 4  # times closer to one radius; the fit of a cloud that is no sphere gains far less
    FARTHEST_CENTRE = 100  # sample sizes away; beyond it the points are as good as flat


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


cdef int fit_centre(Index index, double* centre) except -1:
    """Moves the centre to that of a sphere, if the outermost or innermost points lie on one.

    Parts of a sphere, such as the directions of rows under cosine, have their middle elsewhere.
    """
    cdef Py_ssize_t s, k, features = index.metric.features
    sample = np.empty((FITTED, features))
    cdef double[:, ::1] offsets = sample
    for s in range(FITTED):
        for k in range(features):
            offsets[s, k] = index.tree.value(s * index.tree.count // FITTED, k) - centre[k]
    size = np.abs(sample).max()
    sample /= size
    sample = sample[np.einsum("ij,ij->i", sample, sample).argsort()]
    for rows in sample[-FITTED // 4:], sample[:FITTED // 4]:
        # On a sphere round c, |x|² - 2 x·c is the same for every x.
        squares = np.einsum("ij,ij->i", rows, rows)
        shift = np.linalg.lstsq(2 * (rows - rows.mean(0)), squares - squares.mean(), rcond=None)[0]
        spread = np.linalg.norm(rows - shift, axis=1).std()
        if CLEARLY * spread < np.sqrt(squares).std() and np.abs(shift).max() < FARTHEST_CENTRE:
            for k in range(features):
                centre[k] += shift[k] * size
            break
    return 0


cdef Radii radii_of(Index index, Radii other):
    cdef Radii radii = Radii()
    cdef Py_ssize_t node, right, features = index.metric.features
    radii.arena, radii.index = Arena(), index
    radii.centre = <double*>radii.arena.take(2 * features, sizeof(double))
    radii.of_point = <double*>radii.arena.take(index.tree.count, sizeof(double))
    radii.of_node = <double*>radii.arena.take(index.tree.node_count, sizeof(double))
    if other is None:
        find_centre(index, radii.centre)
        if features <= FEW_FEATURES and index.tree.count >= FEWEST_TO_FIT:
            fit_centre(index, radii.centre)
    else:
        memcpy(radii.centre, other.centre, features * sizeof(double))
    memcpy(radii.centre + features, radii.centre, features * sizeof(double))
    index.builders.map(radii, index.tasks())
    for node in range(index.tree.node_count - 1, -1, -1):
        right = index.nodes[node].right
        if right:
            radii.of_node[node] = max(radii.of_node[node + 1], radii.of_node[right])
    return radii
