"""Packed rows, which are bits or sparse: they have distances, but are never read as coordinates.

Each row has a *size*, its fold with a row of zeros, and two rows have an *overlap*, a sum over
the features that both have. For every distance that packed rows take,

    the fold of x and y = size(x) + size(y) - 2 overlap(x, y).

So rows are gathered into *blocks*, and each block is inverted: stored feature by feature. One
row's overlaps with a whole block then cost a step for each feature that the row has, and nothing
for the others. Sizes alone bound a distance, so an index keeps blocks in order of size, and a
node's box is the least and the greatest size in it.
"""

from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport MINIMA, PANEL, PRODUCTS, metric_of, panels_for
from _fuzzyext.simd.overlap_kernels cimport BLOCK, from_overlap


cdef inline Py_ssize_t blocks_for(Py_ssize_t count, Py_ssize_t block_size) noexcept nogil:
    return (count + block_size - 1) // block_size


cdef class Packed(Job):
    cdef int describe(self, points) except -1:
        """Sets what all kinds share, and leaves `sizes` to be filled."""
        self.arena, self.metric, self.count = Arena(), metric_of(points), len(points.rows)
        self.sizes = <double*>self.arena.take(self.count, sizeof(double))
        self.weight, self.close = 1, 0
        return 0

    cdef int arrange(
        self, const int* order, Py_ssize_t count, Py_ssize_t border, Py_ssize_t block_size,
        Team team,
    ) except -1:
        """Makes blocks of the rows in `order`. Only the last on each side of `border` is short."""
        cdef Py_ssize_t block, lane, start = 0
        self.order, self.border, self.block_size = order, border, block_size
        self.blocks = blocks_for(border, block_size) + blocks_for(count - border, block_size)
        self.starts = <Py_ssize_t*>self.arena.zeros(self.blocks + 1, sizeof(Py_ssize_t))
        self.lane_sizes = <double*>self.arena.zeros(self.blocks * BLOCK, sizeof(double))
        for block in range(self.blocks):
            self.starts[block + 1] = min(start + block_size, border if start < border else count)
            for lane in range(self.starts[block + 1] - start):
                self.lane_sizes[block * BLOCK + lane] = self.sizes[order[start + lane]]
            start = self.starts[block + 1]
        return self.invert(team)

    cdef double cost(self) noexcept:
        """The number of dense features that take about as long, to index and to compare."""
        return 64 + self.entries / <double>max(self.count, 1)

    cdef Py_ssize_t block_at(self, Py_ssize_t position) noexcept nogil:
        if position < self.border:
            return position // self.block_size
        position -= self.border
        return blocks_for(self.border, self.block_size) + position // self.block_size

    cdef void tile(
        self, Chosen rows, Py_ssize_t first_column, double* room, double* out, Py_ssize_t stride
    ) noexcept nogil:
        """out[r * stride + c] = the raw distance from chosen row r to row c of the other block.

        A row of `out` has room for BLOCK values. Its last is repeated up to a whole panel.
        """
        cdef Py_ssize_t r, c, i, block = self.block_at(first_column)
        cdef Py_ssize_t columns = self.starts[block + 1] - first_column
        cdef const double* sizes = self.lane_sizes + block * BLOCK
        cdef bint likeness = self.metric.fold in (PRODUCTS, MINIMA)  # which is the overlap itself
        self.meet(self.block_at(rows.first), block, room)
        for r in range(rows.count):
            i = self.order[rows.first + (rows.lanes[r] if rows.lanes else r)]
            self.overlaps(i, block, room, out)
            if not likeness and kernels().overlap.from_overlaps(
                self.metric.fold, self.weight, self.sizes[i], sizes, columns, self.close, out
            ):
                self.mend(i, block, out)
            for c in range(columns, panels_for(columns) * PANEL):
                out[c] = out[columns - 1]
            out += stride

    cdef double bound(self, const double* a, const double* b, bint far) noexcept nogil:
        """On the raw distances between two ranges of sizes, when all sums are exact.

        An overlap is at least 0, and at most the lesser size.
        """
        if far:
            return self.weight * from_overlap(self.metric.fold, a[1] + b[1], 0)
        cdef double lesser = min(a[1], b[1]), greater = max(a[0], b[0], lesser)
        return self.weight * from_overlap(self.metric.fold, lesser + greater, lesser)

    cdef uint64_t hash(self, Py_ssize_t i) noexcept nogil:
        """The same for equal rows."""

    cdef bint equal(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        """Whether two rows are the same."""

    cdef double raw(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        """One pair's raw distance, with the bits that `tile` gives."""

    cdef int invert(self, Team team) except -1:
        """Stores the blocks that `arrange` has laid out, and sets `room`."""

    cdef void meet(self, Py_ssize_t rows, Py_ssize_t columns, double* room) noexcept nogil:
        """Readies `room` for the overlaps of one block's rows with another block."""

    cdef void overlaps(
        self, Py_ssize_t i, Py_ssize_t block, double* room, double* out
    ) noexcept nogil:
        """Writes a row's overlap with each of a block's BLOCK lanes."""

    cdef void mend(self, Py_ssize_t i, Py_ssize_t block, double* out) noexcept nogil:
        """Measures again those of a row's raw distances to a block that are `close`."""
