"""The centres of classes of wide rows, each with a 16-bit code that bounds its costs.

Joining two classes with centres x and y costs

    (|x - y|² + spread + spread) / (lightness + lightness).

For Ward's rule a lightness is 1 / (2 size), and else ½. For average linkage of squared distances a
spread is the mean squared distance of the members from their centre, and else 0. A centre is the
row of one member plus an offset, so data far from the origin keeps its digits, and is not copied.

The bound is that of index/filter.pyx, with one anchor. Let a and b be the centres less the anchor,
so that |x - y|² = |a|² + |b|² - 2 a·b. The code of a is a / |a| * LENGTH, rounded. With m features
it is off by at most r = √m / (2 LENGTH) of its length, so 2 a·b is off by at most
(2r + r²) (|a|² + |b|²). The integer product is exact: each partial sum is below (LENGTH + √m / 2)².
The float64 steps, those of the exact cost too, are off by less than 16 (m + 3) 2⁻⁵³ of the sum,
over both classes, of |a|², the spread and |row - anchor|². A class's `slack` is its share of both
errors, and its `base` is |a|² + spread - slack. The cost's numerator is thus strictly between

    base + base - unit * unit * (code · code)    and that plus 2 (slack + slack).
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint32_t

from _fuzzyext.rows.source cimport read_row, source_of
from _fuzzyext.simd.coded_kernels cimport LINE, SHELF, code_in
from _fuzzyext.simd.dispatch cimport kernels

cdef double LENGTH = 32000  # fits 16 bits, and its square 31
cdef double LEAST_SQUARE = 1e-250  # covers underflow, even after division by a great lightness


cdef inline uint32_t half_word(double value) noexcept nogil:
    # Shifted to be positive, so that the cast, which truncates, rounds to the nearest.
    return (<int32_t>(value + 32768.5) - 32768) & 0xFFFF


@cython.final
cdef class CodedCentres:
    """Slots in order of age.

    `room` is always scratch for reading a row; `unite` needs two.
    """

    def __init__(self, rows, const double[::1] anchor, Py_ssize_t spare_slots):
        cdef Py_ssize_t i, n = len(rows), features = anchor.shape[0]
        cdef Py_ssize_t slots = (n + spare_slots + SHELF - 1) // SHELF * SHELF
        cdef double rounding = sqrt(features) / (2 * LENGTH)
        self.arena, self.rows, self.source, self.anchor = Arena(), rows, source_of(rows), anchor
        self.sum_error = (features + 3) * 2.0 ** -48
        self.product_error = rounding * (2 + rounding)
        self.shelves = Shelves(
            <int32_t*>self.arena.zeros(slots * ((features + 1) // 2), sizeof(int32_t)),
            <double*>self.arena.zeros(slots, sizeof(double)),
            <double*>self.arena.zeros(slots, sizeof(double)),
            <double*>self.arena.zeros(slots, sizeof(double)),
            (features + 1) // 2,
        )
        self.centres = <Centre*>self.arena.take(slots, sizeof(Centre))
        self.slot_of = <int32_t*>self.arena.take(2 * n, sizeof(int32_t))
        self.zeros = <double*>self.arena.zeros(features, sizeof(double))
        self.free_count = n // 2 + 1
        for i in range(slots):
            self.vacate(i)
        # Only as many offsets are touched as merged classes are alive at once.
        cdef double* offsets = <double*>self.arena.take(self.free_count * features, sizeof(double))
        self.free_offsets = <double**>self.arena.take(self.free_count, sizeof(double*))
        for i in range(self.free_count):
            self.free_offsets[self.free_count - 1 - i] = offsets + i * features

    cdef void place(
        self, Py_ssize_t slot, Centre centre, double lightness, double* room
    ) noexcept nogil:
        cdef Py_ssize_t k, features = self.source.features
        cdef const double* row = read_row(&self.source, centre.row, room)
        cdef const double* anchor = &self.anchor[0]
        cdef double* zeros = self.zeros
        cdef double square = kernels().coded.offset_square(
            row, centre.offset, anchor, zeros, features
        )
        cdef double reach = kernels().coded.offset_square(row, zeros, anchor, zeros, features)
        cdef double length = sqrt(max(square, LEAST_SQUARE)), factor = LENGTH / length
        cdef int32_t* code = code_in(&self.shelves, slot)
        cdef uint32_t word = 0
        for k in range(features):
            word = (word if k & 1 else 0) | half_word(
                ((row[k] - anchor[k]) + centre.offset[k]) * factor
            ) << 16 * (k & 1)
            code[(k >> 1) * LINE] = <int32_t>word
        centre.slack = (
            self.product_error * square + self.sum_error * (square + centre.spread + reach)
            + LEAST_SQUARE
        )
        self.centres[slot], self.slot_of[centre.node] = centre, slot
        self.shelves.unit[slot] = length * sqrt(2.0) / LENGTH
        self.shelves.base[slot] = square + centre.spread - centre.slack
        self.shelves.lightness[slot] = lightness

    cdef void vacate(self, Py_ssize_t slot) noexcept nogil:
        self.centres[slot].node, self.shelves.base[slot] = -1, INFINITY

    cdef Centre unite(
        self, int32_t large, int32_t small, double share, bint spreads, double* room
    ) noexcept nogil:
        """Takes two nodes out, and returns their centre. `share` is the small one's part in it."""
        cdef Centre a = self.centres[self.slot_of[large]], b = self.centres[self.slot_of[small]]
        cdef Py_ssize_t k, features = self.source.features
        cdef const double* x = read_row(&self.source, a.row, room)
        cdef const double* y = read_row(&self.source, b.row, room + self.source.room)
        cdef Centre joined = a
        if spreads:
            joined.spread += share * (b.spread - a.spread) + share * (1 - share) * (
                kernels().coded.offset_square(x, a.offset, y, b.offset, features)
            )
        if a.offset == self.zeros:
            self.free_count -= 1
            joined.offset = self.free_offsets[self.free_count]
        for k in range(features):
            joined.offset[k] = a.offset[k] + share * ((y[k] - x[k]) + (b.offset[k] - a.offset[k]))
        if b.offset != self.zeros:
            self.free_offsets[self.free_count] = b.offset
            self.free_count += 1
        self.vacate(self.slot_of[large])
        self.vacate(self.slot_of[small])
        return joined

    cdef void close_gaps(self) noexcept nogil:
        cdef Shelves shelves = self.shelves
        cdef Py_ssize_t slot, k, filled = 0
        cdef int32_t* old
        cdef int32_t* new
        for slot in range(self.used):
            if self.centres[slot].node >= 0:
                old, new = code_in(&shelves, slot), code_in(&shelves, filled)
                for k in range(shelves.words):
                    new[k * LINE] = old[k * LINE]
                shelves.unit[filled], shelves.base[filled] = shelves.unit[slot], shelves.base[slot]
                shelves.lightness[filled] = shelves.lightness[slot]
                self.centres[filled] = self.centres[slot]
                self.slot_of[self.centres[slot].node] = filled
                filled += 1
        for slot in range(filled, self.used):
            self.vacate(slot)
        self.used = filled

    cdef void copy_code(self, Py_ssize_t slot, int32_t* out) noexcept nogil:
        cdef const int32_t* code = code_in(&self.shelves, slot)
        cdef Py_ssize_t k
        for k in range(self.shelves.words):
            out[k] = code[k * LINE]

    cdef double cost(
        self, Py_ssize_t slot, const double* row, Py_ssize_t other, double* room
    ) noexcept nogil:
        """The exact cost between two slots. `row` is that of the first, already read."""
        cdef const Centre* a = self.centres + slot
        cdef const Centre* b = self.centres + other
        cdef double square = kernels().coded.offset_square(
            row, a.offset, read_row(&self.source, b.row, room), b.offset, self.source.features
        )
        return (square + (a.spread + b.spread)) / (
            self.shelves.lightness[slot] + self.shelves.lightness[other]
        )
