"""The max-t composition, blocked for the caches.

It goes in *rounds* of DEPTH terms. A round packs its rows of the right factor into *panels* as
wide as a tile. A *band* of panels stays in the second-level cache while a *strip* of rows of the
left factor passes over it.
"""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from _fuzzyext.runtime.grid cimport cell, grid_of, parts, write_row
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.relation_kernels cimport (
    DEPTH, MINIMUM, TILE_ROWS, UNSIGNED_MINIMUM, WIDEST_PANEL, Terms,
)

cdef enum:
    BAND_DOUBLES = 256  # of each row
    BAND_BYTES = 8 * BAND_DOUBLES
    STRIP = 16 * TILE_ROWS
    STRIP_BYTES = STRIP * DEPTH * 8


cdef class Composition(Job):
    """Raises rows of `out` to left ∘ right. A round reads copies, so the three may be one.

    If it `skips`, a tile leaves out the terms that are too weak for it.
    """

    def __init__(self, left, right, out, TNorm tnorm, bint skips, call):
        self.left, self.right, self.out = grid_of(left), grid_of(right), grid_of(out)
        self.tnorm, self.arena = tnorm, Arena()
        cdef Py_ssize_t depth = min(DEPTH, self.right.rows)
        cdef Py_ssize_t row_bytes = self.out.columns * self.out.itemsize
        self.team = Team(call, self.out.rows / 250.0 * (depth + 16) * row_bytes)
        self.bands, self.band_bytes = parts(row_bytes, BAND_BYTES), depth * BAND_BYTES
        self.panels = <char*>self.arena.take(parts(row_bytes, WIDEST_PANEL) * depth, WIDEST_PANEL)
        self.strips = <char*>self.arena.take(self.team.size, STRIP_BYTES)
        if skips and self.right.rows > DEPTH:  # until a first round is done, all terms matter
            self.peaks = <double*>self.arena.zeros(
                self.bands * BAND_BYTES // kernels().relation.panel_bytes, DEPTH * sizeof(double)
            )

    cdef void choose_terms(self, Py_ssize_t round) noexcept nogil:
        self.start = round * DEPTH
        self.depth = min(DEPTH, self.right.rows - self.start)

    cdef void pack(self, Py_ssize_t band) noexcept nogil:
        cdef Py_ssize_t k, p, width = kernels().relation.panel_bytes
        cdef Py_ssize_t size = band_width(self.out, band), whole = size // width
        cdef Py_ssize_t first_panel = band * BAND_BYTES // width
        cdef const char* source
        cdef char* target
        for k in range(self.depth):
            source = cell(self.right, self.start + k, 0) + band * BAND_BYTES
            target = self.panels + band * self.band_bytes + k * width
            for p in range(whole):
                memcpy(target + p * self.depth * width, source + p * width, width)
            if size % width:
                target = <char*>memset(target + whole * self.depth * width, 0, width)
                memcpy(target, source + whole * width, size % width)
            for p in range(parts(size, width) if self.peaks else 0):
                self.peaks[(first_panel + p) * DEPTH + k] = peak(
                    source + p * width, min(width, size - p * width), self.out.itemsize
                )

    cdef void raise_band(
        self, const char* strip, const int* rows, Py_ssize_t count, Py_ssize_t band
    ) noexcept nogil:
        """`strip` has these rows of the left factor, DEPTH items apart, in whole tiles."""
        cdef Py_ssize_t width = kernels().relation.panel_bytes, itemsize = self.out.itemsize
        cdef Py_ssize_t t, r, p, height, size = band_width(self.out, band), whole = size // width
        cdef Py_ssize_t first_panel = band * BAND_BYTES // width
        cdef const char* panels = self.panels + band * self.band_bytes
        cdef double left_peaks[DEPTH]
        cdef Terms terms
        cdef TNorm tnorm
        cdef double spare[TILE_ROWS][BAND_DOUBLES]  # stands in for what lies outside `out`
        cdef char* targets[TILE_ROWS]
        cdef char* edges[TILE_ROWS]
        terms.depth, terms.left_peaks = self.depth, NULL
        if self.peaks:
            terms.left_peaks = &left_peaks[0]
        for t in range(parts(count, TILE_ROWS)):
            terms.left = strip + t * TILE_ROWS * DEPTH * itemsize
            tnorm = self.tnorm
            if tnorm == MINIMUM and not any_sign(terms.left, self.depth, itemsize):
                tnorm = UNSIGNED_MINIMUM
            if self.peaks and itemsize == sizeof(double):
                column_peaks(<const double*>terms.left, self.depth, left_peaks)
            elif self.peaks:
                column_peaks(<const float*>terms.left, self.depth, left_peaks)
            height = min(TILE_ROWS, count - t * TILE_ROWS)
            for r in range(TILE_ROWS):
                edges[r] = <char*>spare[r]
                if r < height:
                    targets[r] = cell(self.out, rows[t * TILE_ROWS + r], 0) + band * BAND_BYTES
                else:
                    targets[r] = <char*>memset(edges[r], 0, size)
            for p in range(parts(size, width)):
                terms.panel = panels + p * self.depth * width
                if self.peaks:
                    terms.panel_peaks = self.peaks + (first_panel + p) * DEPTH
                if p < whole:
                    kernels().relation.tile(tnorm, itemsize, &terms, targets, p * width)
            if size % width:
                for r in range(TILE_ROWS):
                    memset(edges[r], 0, width)
                for r in range(height):
                    memcpy(edges[r], targets[r] + whole * width, size % width)
                kernels().relation.tile(tnorm, itemsize, &terms, edges, 0)
                for r in range(height):
                    memcpy(targets[r] + whole * width, edges[r], size % width)

    cdef int raise_rows(self, const int* rows, Py_ssize_t count, double goal) except -1:
        """One round on these rows, once every band is packed."""
        if count == 0:
            return 0
        # Strips of one height, and as many for each worker.
        cdef Py_ssize_t strips = parts(count, STRIP * self.team.size) * self.team.size
        self.rows, self.count = rows, count
        self.height = parts(count, strips * TILE_ROWS) * TILE_ROWS
        return self.team.map(self, parts(count, self.height), goal)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef const int* rows = self.rows + task * self.height
        cdef Py_ssize_t r, band, count = min(self.height, self.count - task * self.height)
        cdef char* strip = self.strips + worker * STRIP_BYTES
        for r in range(parts(count, TILE_ROWS) * TILE_ROWS):
            memcpy(
                strip + r * DEPTH * self.out.itemsize,
                cell(self.left, rows[min(r, count - 1)], self.start),
                self.depth * self.out.itemsize,
            )
        for band in range(self.bands):
            self.team.check(worker)
            self.raise_band(strip, rows, count, band)
        return 0


cdef inline Py_ssize_t band_width(Grid out, Py_ssize_t band) noexcept nogil:
    return min(BAND_BYTES, out.columns * out.itemsize - band * BAND_BYTES)


cdef inline double peak(const char* values, Py_ssize_t size, Py_ssize_t itemsize) noexcept nogil:
    cdef Py_ssize_t k
    cdef double greatest = -INFINITY
    if itemsize == sizeof(double):
        for k in range(size // itemsize):
            greatest = max(greatest, (<const double*>values)[k])
    else:
        for k in range(size // itemsize):
            greatest = max(greatest, (<const float*>values)[k])
    return greatest


cdef inline void column_peaks(const floating* left, Py_ssize_t depth, double* out) noexcept nogil:
    cdef Py_ssize_t r, k
    cdef floating greatest
    for k in range(depth):
        greatest = left[k]
        for r in range(1, TILE_ROWS):
            greatest = max(greatest, left[r * DEPTH + k])
        out[k] = greatest
    for k in range(depth, DEPTH):
        out[k] = 0


cdef inline bint any_sign(const char* left, Py_ssize_t depth, Py_ssize_t itemsize) noexcept nogil:
    cdef Py_ssize_t r, k
    cdef int64_t doubles = 0
    cdef int32_t singles = 0
    for r in range(TILE_ROWS):
        for k in range(depth):
            if itemsize == sizeof(double):
                doubles |= (<const int64_t*>left)[r * DEPTH + k]
            else:
                singles |= (<const int32_t*>left)[r * DEPTH + k]
    return doubles < 0 or singles < 0


cdef class Packing(Job):
    cdef Composition composition

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        self.composition.pack(task)
        return 0


cdef class Clearing(Job):
    cdef Grid out
    cdef double* least

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t row
        for row in range(task * STRIP, min((task + 1) * STRIP, self.out.rows)):
            write_row(self.out, row, self.least)
        return 0


def compose(left, right, TNorm tnorm, out, call):
    cdef Composition job = Composition(left, right, out, tnorm, True, call)
    cdef Py_ssize_t i, rounds = parts(job.right.rows, DEPTH)

    cdef Clearing clearing = Clearing()
    clearing.out, clearing.least = job.out, <double*>job.arena.take(job.out.columns, sizeof(double))
    for i in range(job.out.columns):
        clearing.least[i] = -INFINITY if tnorm == MINIMUM else 0
    job.team.map(clearing, parts(job.out.rows, STRIP))

    cdef Packing packing = Packing()
    packing.composition = job
    cdef int* rows = <int*>job.arena.take(job.out.rows, sizeof(int))
    for i in range(job.out.rows):
        rows[i] = <int>i
    for i in range(rounds):
        job.choose_terms(i)
        job.team.map(packing, job.bands)
        job.raise_rows(rows, job.out.rows, (i + 1.0) / rounds)


def tile_work(Py_ssize_t repeats):
    """Runs the max-min tile kernel on data in cache, for benchmarks. Returns its count of terms."""
    cdef Arena arena = Arena()
    cdef Py_ssize_t r, width = kernels().relation.panel_bytes
    cdef char* zeros = <char*>arena.zeros(DEPTH, WIDEST_PANEL)
    cdef char* out[TILE_ROWS]
    for r in range(TILE_ROWS):
        out[r] = <char*>arena.zeros(1, width)
    cdef Terms terms
    terms.left, terms.panel, terms.depth, terms.left_peaks = zeros, zeros, DEPTH, NULL
    for _ in range(repeats):
        kernels().relation.tile(UNSIGNED_MINIMUM, sizeof(double), &terms, out, 0)
    return repeats * TILE_ROWS * DEPTH * width // sizeof(double)
