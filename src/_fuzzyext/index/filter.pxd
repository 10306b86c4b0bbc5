cimport cython
from libc.stdint cimport int32_t

from _fuzzyext.index.kdtree cimport KdTree
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.codes cimport Format
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Factors

ctypedef enum Side:
    LOWER = -1
    UPPER = 1

ctypedef struct CodedLeaf:
    Py_ssize_t slot  # of its first point
    Py_ssize_t anchor
    double spread  # the mean squared distance to its centre
    double radius  # the greatest distance to its anchor

ctypedef struct LeafBases:
    double values[LARGEST_LEAF]
    double slack[LARGEST_LEAF]  # by which each was moved to its side

# A pair of leaves, readied for their product.
ctypedef struct Bases:
    LeafBases rows, columns
    double* room  # to read a row


@cython.final
cdef class Filter:
    cdef Arena arena
    cdef KdTree tree
    cdef Format format
    cdef CodedLeaf* coded  # by node
    cdef double* centres  # by leaf
    cdef const double** anchors
    cdef Py_ssize_t anchor_count
    cdef double* to_anchors  # squared, by anchor and then by position; NULL if too many
    cdef int32_t* codes
    cdef double* unit  # by slot, as are the next two
    cdef double* square  # of the distance to the anchor
    cdef double* blur

    cdef int build(self, KdTree tree, Team team, bint coarse) except -1
    cdef void finish_blurs(self, Py_ssize_t slots) noexcept
    cdef int choose_anchors(self, Team team) except -1
    cdef double prepare(self, int rows, int columns, Side side, Bases* bases) noexcept nogil
    cdef double fill_bases(
        self, int node, Py_ssize_t other_anchor, double apart, Side side, LeafBases* out,
        double* room,
    ) noexcept nogil

    cdef inline Factors factors(self, int leaf, const double* bases) noexcept nogil:
        cdef Py_ssize_t slot = self.coded[leaf].slot
        return Factors(self.codes + slot * self.format.words, self.unit + slot, bases)
