from libc.stdint cimport int32_t, uint64_t

from _fuzzyext.simd.codes cimport Coding, Format
from _fuzzyext.simd.metric cimport PANEL, Metric

cdef enum:
    CODE_PANEL = 32  # the product filter pads a leaf to a multiple of this
    LARGEST_LEAF = 192
    MOST_RANKED = 68  # for 64 neighbours and the next; more are only slower to find

# Raw distances, or bounds on them, from the chosen points of one leaf to all points of another.
# Rows are padded to whole panels with their last value.
ctypedef struct Tile:
    double* values
    Py_ssize_t rows, columns, stride
    int* chosen  # each row's number within its leaf
    int first_row, first_column  # the positions at which the two leaves start

# One leaf's part in a product, whose value is base + base - unit * unit * (code · code).
ctypedef struct Factors:
    const int32_t* codes
    const double* unit
    const double* base

# One leaf's part in a sieve. The arrays can be read for CODE_PANEL entries past the leaf's end.
ctypedef struct Limits:
    const double* scale
    const double* outward
    const double* inward

# The pair (i, j) passes when its value is below the greater (the lesser, if `both`) of
# scale[i] * max(outward[i], forth, inward[j]) and scale[j] * max(outward[j], back, inward[i]).
ctypedef struct Sieve:
    Limits rows, columns
    double forth, back
    bint both
    double column_scale, column_height  # the greatest of the columns' scales and heights

# The least values in a panel of a tile's columns, ascending. A *key* is a value, raised to be
# positive, with the number of its row in place of its low 32 bits.
ctypedef struct Ranked:
    double keys[MOST_RANKED][PANEL]

ctypedef union Key:
    double value
    uint64_t bits


cdef inline int tag_of(double key) noexcept nogil:
    cdef Key word
    word.value = key
    return <int>(word.bits & 0x7FFFFFFF)


cdef inline double least_with(double key) noexcept nogil:
    """The least positive value that has this key."""
    cdef Key word
    word.value = key
    word.bits = word.bits >> 32 << 32
    return word.value


cdef inline double hidden() noexcept nogil:
    """Above every raw distance. It is finite, since a tag would turn infinity into NaN."""
    return 2.0 ** 1023


ctypedef struct SearchKernels:
    # The raw distance from each point to the nearest, or the farthest, point of a box.
    # `scratch` holds a panel and then a row of zeros.
    void (*box_bounds)(
        const Metric* metric, const double* panels, Py_ssize_t panel_count, const double* box,
        bint far, double* scratch, double* out,
    ) noexcept nogil
    # Lists the points whose value is below (or above) the limit.
    Py_ssize_t (*select)(
        const double* values, Py_ssize_t count, double limit, bint above, int* out
    ) noexcept nogil
    # Lists the rows that could pass the sieve, given a lower bound for each.
    Py_ssize_t (*sift_rows)(
        const Sieve* sieve, const double* bounds, Py_ssize_t count, int* out
    ) noexcept nogil
    # Lists the pairs that pass, as row << 16 | column.
    Py_ssize_t (*sift)(const Sieve* sieve, const Tile* tile, int* out) noexcept nogil
    # The same for a leaf with itself, but only the pairs whose column comes after their row.
    Py_ssize_t (*sift_half)(const Sieve* sieve, const Tile* tile, int* out) noexcept nogil
    void (*row_maxima)(const Tile* tile, double* out) noexcept nogil
    void (*column_maxima)(const Tile* tile, double* maxima) noexcept nogil
    # Raises values to `hidden` where a row's and a column's labels, by position, are equal.
    void (*hide_alike)(const Tile* tile, const double* labels) noexcept nogil
    # Ranks the `count` least values of a panel of columns; `hidden` if they run out.
    void (*rank)(const Tile* tile, Py_ssize_t first, Py_ssize_t count, Ranked* out) noexcept nogil
    # Fills the tile with the product times `sign`. With a sieve it lists the pairs that pass, as
    # `sift` does, and need store no other values. `room` holds the codes of CODE_PANEL points.
    Py_ssize_t (*product)(
        Factors rows, Factors columns, const Format* format, double sign, const Tile* tile,
        const Sieve* sieve, int32_t* room, int* out,
    ) noexcept nogil
    # In an order of its own, which is the same on every instruction set.
    double (*rough_square)(const double* a, const double* b, Py_ssize_t features) noexcept nogil
    # Rounds row - anchor to a code. `room` is `room_to_encode`.
    Coding (*encode)(
        const Format* format, const double* row, const double* anchor, double* room, int32_t* out
    ) noexcept nogil
