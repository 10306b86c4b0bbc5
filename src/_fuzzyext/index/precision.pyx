"""Whether the filter's codes have 8 bits or 16. Either is right; a trial tells which is quicker.

8-bit products take half the time or less, but their bounds are a hundred times looser, and a pair
that they leave in doubt costs as much as several hundred that they decide.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.simd.codes cimport CODE_LINE, Coding, Format, format_of, room_to_encode
from _fuzzyext.simd.dispatch cimport kernels

cdef enum:
    FEWEST_FEATURES = 48  # with fewer, what follows a product takes longer than the product
    MOST_FEATURES = 1 << 20  # so that the sum over all strands fits in 32 bits
    FEWEST_POINTS = 4096  # with fewer, the pairs in doubt cost more than the products save
    CENTRE_SAMPLE = 512  # its mean is off by a 500th of the spread, which does no harm
    PROBES = 16
    MATES = 48  # points of a probe's own leaf
    MOST_IN_DOUBT = 4  # of those, on average, that cannot be told from its nearest


cdef const double* sample_mean(KdTree tree, Arena arena) except NULL:
    cdef double* mean = <double*>arena.zeros(tree.features, sizeof(double))
    cdef const double* row
    cdef Py_ssize_t i, k
    for i in range(CENTRE_SAMPLE):
        row = tree.row(i * tree.count // CENTRE_SAMPLE, tree.room(0))
        for k in range(tree.features):
            mean[k] += row[k] / CENTRE_SAMPLE
    return mean


cdef Py_ssize_t mates_in_doubt(KdTree tree, Node leaf, const double* centre) except -1:
    """For the leaf's first point."""
    cdef Arena arena = Arena()
    cdef Format format = format_of(tree.features, True)
    cdef double* point = <double*>arena.take(tree.features, sizeof(double))
    cdef double squares[MATES]
    cdef double nearest = INFINITY
    cdef Py_ssize_t i, near = 0, mates = min(leaf.stop - leaf.start - 1, MATES)
    memcpy(point, tree.row(leaf.start, tree.room(0)), tree.features * sizeof(double))
    cdef Coding coding = kernels().search.encode(
        &format, point, centre, <double*>arena.take(room_to_encode(&format), sizeof(double)),
        <int32_t*>arena.take(format.words * CODE_LINE, sizeof(int32_t)),
    )
    # A blur is about 2|a||e|, and a mate's is like the point's own.
    cdef double blurs = 4 * sqrt(coding.square) * sqrt(coding.squared_error)
    for i in range(mates):
        squares[i] = kernels().search.rough_square(
            point, tree.row(leaf.start + 1 + i, tree.room(0)), tree.features
        )
        nearest = min(nearest, squares[i])
    for i in range(mates):
        near += squares[i] < nearest + blurs
    return max(near - 1, 0)


cdef bint coarse_codes_serve(KdTree tree) except -1:
    if tree.count < FEWEST_POINTS or not FEWEST_FEATURES <= tree.features <= MOST_FEATURES:
        return False
    cdef Arena arena = Arena()
    cdef const double* centre = sample_mean(tree, arena)
    cdef Py_ssize_t probe, in_doubt = 0
    for probe in range(PROBES):
        in_doubt += mates_in_doubt(
            tree, tree.nodes[tree.leaves[(2 * probe + 1) * tree.leaf_count // (2 * PROBES)]], centre
        )
    return in_doubt <= MOST_IN_DOUBT * PROBES
