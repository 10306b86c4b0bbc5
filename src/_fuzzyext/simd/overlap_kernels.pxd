# Distances from what two rows have in common. rows/packed.pyx explains the method.

from libc.math cimport fabs
from libc.stdint cimport int32_t, uint16_t, uint64_t

from _fuzzyext.simd.metric cimport ABSOLUTES, JACCARD, MISMATCHES, SORENSEN, Fold

cdef enum:
    # A *slice* has one bit for each row of a block: row r has bit r // 32 of byte r % 32.
    SLICE_WORDS = 4
    SLICE_BYTES = 8 * SLICE_WORDS
    SLICE_BITS = 6  # that are used in each byte
    BLOCK = SLICE_BITS * SLICE_BYTES  # the most rows in a block, which is a leaf of an index
    ADDENDS = 16  # slices in one step of counting; the four digits of their sum stay in registers

# The value of one feature in one row of a block.
ctypedef struct Posting:
    int32_t feature, lane
    double value

# All that a block has of one feature.
ctypedef struct Term:
    const Posting* postings
    const double* dense  # for a frequent feature, its value in each of BLOCK lanes; else NULL
    int32_t feature, count

ctypedef struct OverlapKernels:
    # out[r] = how many of the listed slices have row r's bit. The list is padded to whole steps
    # with an empty slice. `carries` has room for a slice for each step, and ADDENDS more.
    void (*count_bits)(
        const uint64_t* slices, const uint16_t* listed, Py_ssize_t count, uint64_t* carries,
        double* out,
    ) noexcept nogil
    # out[r] = the overlap of a sparse row with row r of a block. The block's term for the row's
    # k-th value is matches[keys[k]], or NULL.
    void (*add_overlaps)(
        Fold fold, const double* values, const int32_t* keys, Py_ssize_t count,
        const Term** matches, double* out,
    ) noexcept nogil
    # Turns overlaps into raw distances in place, up to a whole vector. Returns whether any is
    # below `close` times the two sizes' sum.
    bint (*from_overlaps)(
        Fold fold, double weight, double size, const double* sizes, Py_ssize_t count, double close,
        double* values,
    ) noexcept nogil


cdef inline double overlap(Fold fold, double x, double y) noexcept nogil:
    """What a feature adds to the overlap of two rows. x is not 0; if y is, so is the result."""
    if fold == ABSOLUTES:
        return fabs(min(max(y, min(x, 0.0)), max(x, 0.0)))
    if fold == MISMATCHES:
        return 0.5 * ((y != 0) + (y == x))
    return x * y


cdef inline double from_overlap(Fold fold, double sizes, double shared) noexcept nogil:
    """The raw distance of two rows, from the sum of their sizes and their overlap."""
    cdef double differing = sizes - (shared + shared)
    if fold == JACCARD:
        return differing / max(sizes - shared, 1.0)
    return differing / max(sizes, 1.0) if fold == SORENSEN else differing
