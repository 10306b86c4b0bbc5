from _fuzzyext.index.filter cimport Side
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.simd.search_kernels cimport Sieve

cdef enum:
    SIDE_BY_SIDE = 4  # pairs measured at once: each sum must go in order, but several can overlap

ctypedef struct Pair:
    int i, j  # positions
    double* value


cdef inline Pair pair_at(const Desk* desk, Py_ssize_t k) noexcept nogil:
    cdef int row = desk.pairs[k] >> 16, column = desk.pairs[k] & 0xFFFF
    return Pair(
        desk.tile.first_row + desk.chosen[row], desk.tile.first_column + column,
        desk.tile.values + row * desk.tile.stride + column,
    )


cdef inline bint worth_measuring(const Desk* desk, Py_ssize_t pairs) noexcept nogil:
    """Whether the whole exact tile costs less than this many of its pairs, one at a time."""
    return pairs * 12 > desk.tile.rows * desk.tile.columns


cdef inline bint filters(Index index, const Desk* desk) noexcept nogil:
    """Whether the chosen rows should go through the filter: a few are quicker measured."""
    return index.filter is not None and not (index.selects and desk.tile.rows < 8)


cdef void bound_points(
    Index index, Desk* desk, int leaf, const double* box, bint far, double* out
) noexcept nogil
cdef bint bound_from_afar(
    Index index, Desk* desk, int rows, Index other, int columns, double limit, bint far
) noexcept nogil
cdef void choose_all(Index index, Desk* desk, int leaf) noexcept nogil
cdef void measure(Index index, Desk* desk, int rows, Index other, int columns) noexcept nogil
cdef Py_ssize_t estimate(
    Index index, Desk* desk, int rows, int columns, Side side, const Sieve* sieve
) noexcept nogil
cdef void choose(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns, double limit
) noexcept nogil
cdef Py_ssize_t sift(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns, double limit
) noexcept nogil
cdef Py_ssize_t sift_again(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns
) noexcept nogil
cdef void measure_from(
    Index index, Desk* desk, int i, const int* others, Py_ssize_t count, double* out
) noexcept nogil
cdef void measure_pairs(Index index, Desk* desk, Py_ssize_t count) noexcept nogil
