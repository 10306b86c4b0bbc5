# Each point's least values, gathered from tiles. A *key* is a value with a position in place of
# its low 32 bits, which moves it by less than 2⁻²⁰ of itself. It is first lowered a little, since
# a zero with a position would be subnormal, and some libraries set the CPU to flush those.

from libc.math cimport fabs

from _fuzzyext.simd.search_kernels cimport Tile

# For each of some points, the least keys so far.
ctypedef struct Keeper:
    Py_ssize_t width  # how many: a multiple of PANEL, or 0 to keep none
    double* keys  # for each point, minus infinity and then its keys, ascending
    double* limits  # for each point, `above` its last key. A panel more can be read

# One leaf's part in a tile of lower bounds. `near` keeps those, and `far` minus the upper bounds.
ctypedef struct Ends:
    Keeper near, far
    const double* slack  # a pair's upper bound is its lower one plus twice both points' slack

ctypedef struct SurveyKernels:
    # Offers each pair to both of its points, or, within one leaf, to its row. All rows are chosen.
    # Returns the tile's least value.
    double (*gather)(const Tile* tile, const Ends* rows, const Ends* columns) noexcept nogil


cdef inline double lowered(double value) noexcept nogil:
    return value - 1e-290


cdef inline double below(double key) noexcept nogil:
    """No value whose key is this or greater is less."""
    return key - fabs(key) * 2.0 ** -19


cdef inline double above(double key) noexcept nogil:
    """Every value whose key is this or less is less."""
    return key + fabs(key) * 2.0 ** -19 + 2e-290


cdef inline double* keys_of(const Keeper* keeper, Py_ssize_t point) noexcept nogil:
    return keeper.keys + point * (keeper.width + 1) + 1
