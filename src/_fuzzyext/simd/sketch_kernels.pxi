# The first test of two sketches. groups/sketch.pyx has the proof that it loses no close pair.

from libc.stdint cimport int32_t, uint64_t

from _fuzzyext.simd.sketch_kernels cimport STRIP, SketchKernels, place_in_strips
from _fuzzyext.simd.vector cimport (
    LANES, REGISTERS, lowest_bit, vi, vi_and, vi_dot, vi_load, vi_not_negative, vi_plus, vi_splat,
)

cdef enum:
    SKETCH_ROWS = REGISTERS // 4  # by two vectors of columns: half of the registers hold sums


cdef Py_ssize_t close_pairs(
    const int32_t* rows, const int* chosen, Py_ssize_t count, const int32_t* columns,
    Py_ssize_t column_count, Py_ssize_t words, int32_t slack, int* out,
) noexcept nogil:
    cdef const int32_t* own[SKETCH_ROWS]
    cdef int32_t starts[SKETCH_ROWS]
    cdef vi sums[2 * SKETCH_ROWS]
    cdef const int32_t* others
    cdef vi lower, upper, word, signs
    cdef Py_ssize_t r, k, column, first = 0, found = 0, last = words * STRIP
    cdef uint64_t bits
    while first < count:
        for r in range(SKETCH_ROWS):
            own[r] = rows + place_in_strips(chosen[min(first + r, count - 1)], words)
            starts[r] = own[r][last] + slack
        column = 0
        while column < column_count:
            others = columns + place_in_strips(column, words)
            lower, upper = vi_load(others + last), vi_load(others + last + 2 * LANES)
            for r in range(SKETCH_ROWS):
                word = vi_splat(starts[r])
                sums[2 * r], sums[2 * r + 1] = vi_plus(word, lower), vi_plus(word, upper)
            for k in range(words):
                lower, upper = vi_load(others + k * STRIP), vi_load(others + k * STRIP + 2 * LANES)
                for r in range(SKETCH_ROWS):
                    word = vi_splat(own[r][k * STRIP])
                    sums[2 * r] = vi_dot(sums[2 * r], word, lower)
                    sums[2 * r + 1] = vi_dot(sums[2 * r + 1], word, upper)
            signs = sums[0]
            for r in range(1, 2 * SKETCH_ROWS):
                signs = vi_and(signs, sums[r])
            if vi_not_negative(signs):
                for r in range(SKETCH_ROWS):
                    bits = vi_not_negative(sums[2 * r])
                    bits |= <uint64_t>vi_not_negative(sums[2 * r + 1]) << 2 * LANES
                    while bits and first + r < count:
                        out[found] = chosen[first + r] << 16 | <int>(column + lowest_bit(bits))
                        found, bits = found + 1, bits & bits - 1
            column += 4 * LANES
        first += SKETCH_ROWS
    return found


cdef void fill_sketch_kernels(SketchKernels* table) noexcept:
    table.close_pairs = close_pairs
