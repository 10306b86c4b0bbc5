from libc.stdint cimport int32_t

from fuzzyext._core.metric cimport Metric

cdef enum:
    CODE_PANEL = 32  # points in a panel of the product filter
    NEIGHBOURS = 4

# Raw distances, or bounds on them. Rows are padded to whole panels with their last value.
ctypedef struct Tile:
    double* values
    Py_ssize_t rows, columns, stride
    int* positions  # of each row's point

# The rows or the columns of a product: the bound is base + base - unit * unit * (code · code).
ctypedef struct Factors:
    const int32_t* codes
    const double* unit
    const double* base

# The pair (i, j) passes the sieve when its raw distance is below the greater (the lesser, if
# `both`) of scale[i] * max(outward[i], forth, inward[j]) and its mirror image, with `back`.
ctypedef struct Sieve:
    const double* scale
    const double* outward
    const double* inward  # never below `outward`
    double forth, back
    bint both
    double column_scale, column_level  # the greatest of the columns' scales and levels

ctypedef struct SearchKernels:
    # The raw distance from each point to the nearest, or the farthest, point of a box.
    # `scratch` holds a panel and then a row of zeros.
    void (*box_bounds)(
        const Metric* metric, const double* panels, Py_ssize_t panel_count, const double* box,
        bint far, double* scratch, double* out,
    ) noexcept nogil
    # Lists the points, numbered from `first`, whose value is below (or above) the limit.
    Py_ssize_t (*select)(
        const double* values, Py_ssize_t count, double limit, bint above, int first, int* out
    ) noexcept nogil
    # Lists the rows that could pass the sieve, given a lower bound for each.
    Py_ssize_t (*sift_rows)(
        const Sieve* sieve, const double* bounds, Py_ssize_t count, int first, int* out
    ) noexcept nogil
    # Lists the pairs that pass, as row << 16 | column.
    Py_ssize_t (*sift)(
        const Sieve* sieve, const Tile* tile, int first_column, int* out
    ) noexcept nogil
    void (*row_maxima)(const Tile* tile, double* out) noexcept nogil
    void (*raise_to_column_maxima)(const Tile* tile, double* maxima) noexcept nogil
    # Keeps each column's NEIGHBOURS least values in nearest[k * tile.stride + column], ascending,
    # with the row's position in place of their low 32 bits.
    void (*keep_nearest)(const Tile* tile, double* nearest) noexcept nogil
    void (*product)(Factors rows, Factors columns, Py_ssize_t words, Tile* tile) noexcept nogil
    # In an order of its own, which is the same on every instruction set.
    double (*rough_square)(const double* a, const double* b, Py_ssize_t features) noexcept nogil
    # Rounds (row - anchor) * factor to 16-bit integers, two to a word, CODE_PANEL words apart.
    void (*encode)(
        const double* row, const double* anchor, double factor, Py_ssize_t features, int32_t* out
    ) noexcept nogil
