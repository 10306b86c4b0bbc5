from libc.stdint cimport int32_t

# A *strip* holds the leading coordinates of STRIP sketches: a word of two 16-bit coordinates for
# each point, then the next word of each, and last minus half of each point's squared length.
cdef enum:
    STRIP = 32  # two of the widest vectors

ctypedef struct SketchKernels:
    # Lists, as row << 16 | column, the pairs of a chosen row and a column whose dot product and
    # last words add up to -slack or more. Both sides are strips of so many words, and one more.
    Py_ssize_t (*close_pairs)(
        const int32_t* rows, const int* chosen, Py_ssize_t count, const int32_t* columns,
        Py_ssize_t column_count, Py_ssize_t words, int32_t slack, int* out,
    ) noexcept nogil


cdef inline Py_ssize_t place_in_strips(Py_ssize_t point, Py_ssize_t words) noexcept nogil:
    """Where the point's first word is. Each of its others is STRIP words further on."""
    return (point & -STRIP) * (words + 1) + (point & STRIP - 1)
