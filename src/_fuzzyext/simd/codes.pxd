# The filter's codes: vectors rounded to small integers, packed in 32-bit *words*.
#
# A fine code has two 16-bit entries to a word. A coarse code has four 8-bit entries to a word, in
# *blocks*: a word of two 16-bit debts (see bytes.pxd), then up to BLOCK_WORDS words of entries.
# The first two entries of each of those words make one *strand*, and the last two another. After
# the blocks comes a word with the whole debt.

from libc.stdint cimport int32_t

cdef enum:
    CODE_LINE = 16  # points whose codes are stored side by side: a cache line for each word
    FINE_LENGTH = 32000  # of a fine code before rounding, so that products fit in 32 bits
    LARGEST_BYTE = 90  # as in bytes.h: the most for which two lifted products fit in 16 bits
    # Longer strands would need smaller entries, and shorter ones more steps between blocks.
    BLOCK_WORDS = 16
    # Rounding lengthens a strand by at most √32 / 2, to below 181. By Cauchy-Schwarz the product
    # of two strands is then below 181² < 2¹⁵.
    STRAND_LENGTH = 178

ctypedef struct Format:
    Py_ssize_t features, words
    Py_ssize_t blocks, steps  # 0 for fine codes; else the blocks, and the words of entries in each

# A vector is `unit` times its code, up to an error.
ctypedef struct Coding:
    double unit
    double square, squared_error  # of the vector's length, and of the error's


cdef inline Format format_of(Py_ssize_t features, bint coarse) noexcept nogil:
    if not coarse:
        return Format(features, (features + 1) // 2, 0, 0)
    cdef Py_ssize_t words = (features + 3) // 4, blocks = (words + BLOCK_WORDS - 1) // BLOCK_WORDS
    cdef Py_ssize_t steps = (words + blocks - 1) // blocks
    return Format(features, blocks * (steps + 1) + 1, blocks, steps)


cdef inline Py_ssize_t room_to_encode(const Format* format) noexcept nogil:
    """In doubles: the entries with their padding, as they are, as decoded, and as integers."""
    return 10 * format.words


cdef inline int32_t* code_of(
    const int32_t* codes, Py_ssize_t point, Py_ssize_t words
) noexcept nogil:
    """The point's first word. The next is CODE_LINE words on."""
    return <int32_t*>codes + (point - point % CODE_LINE) * words + point % CODE_LINE


cdef inline double least_square() noexcept nogil:
    """Shorter vectors count as this long, which covers underflow."""
    return 1e-280
