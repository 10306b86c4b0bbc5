# Rounding vectors to the filter's codes. Every step is the same on each instruction set.

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, uint32_t

from _fuzzyext.simd.codes cimport (
    CODE_LINE, FINE_LENGTH, LARGEST_BYTE, STRAND_LENGTH, Coding, Format, least_square,
)
from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.search_kernels cimport SearchKernels
from _fuzzyext.simd.vector cimport LANES, vd, vd_load, vd_splat, vd_store


cdef double rough_square(const double* a, const double* b, Py_ssize_t features) noexcept nogil:
    cdef vd totals[PANEL_VECTORS]
    cdef double lanes[PANEL]
    cdef Py_ssize_t p, v, k, whole = features // PANEL
    for v in range(PANEL_VECTORS):
        totals[v] = vd_splat(0)
    for p in range(whole):
        for v in range(PANEL_VECTORS):
            k = p * PANEL + v * LANES
            totals[v] = fold_in(<Squares*>NULL, totals[v], vd_load(a + k), vd_load(b + k))
    for v in range(PANEL_VECTORS):
        vd_store(lanes + v * LANES, totals[v])
    cdef double total = (lanes[0] + lanes[4] + (lanes[1] + lanes[5])) + (
        lanes[2] + lanes[6] + (lanes[3] + lanes[7])
    )
    for k in range(whole * PANEL, features):
        total += (a[k] - b[k]) * (a[k] - b[k])
    return total


cdef inline double rounded(double value) noexcept nogil:
    """To the nearest whole number: beside 1.5 * 2⁵², a double has no room for a fraction."""
    return (value + 6755399441055744.0) - 6755399441055744.0


cdef double coarse_unit(const Format* format, const double* vector) noexcept nogil:
    """The least that keeps the entries and the strands within their limits.

    Words are dealt to the blocks in turn, so that a run of large features makes no long strand.
    """
    cdef double squares[4]
    cdef double peaks[4]
    cdef double peak = 0, strand = least_square()
    cdef const double* word
    cdef Py_ssize_t block, step, k
    for block in range(format.blocks):
        for k in range(4):
            squares[k] = peaks[k] = 0
        for step in range(format.steps):
            word = vector + 4 * (step * format.blocks + block)
            for k in range(4):
                squares[k] += word[k] * word[k]
                peaks[k] = max(peaks[k], fabs(word[k]))
        peak = max(peak, peaks[0], peaks[1], peaks[2], peaks[3])
        strand = max(strand, squares[0] + squares[1], squares[2] + squares[3])
    return max(peak / LARGEST_BYTE, sqrt(strand) / STRAND_LENGTH)


cdef void pack_coarse(const Format* format, const int32_t* entries, int32_t* out) noexcept nogil:
    cdef Py_ssize_t block, step
    cdef uint32_t low, high, whole = 0  # unsigned, so that they may wrap round
    cdef const uint32_t* word
    for block in range(format.blocks):
        low = high = 0
        for step in range(format.steps):
            word = <const uint32_t*>entries + 4 * (step * format.blocks + block)
            low -= LARGEST_BYTE * (word[0] + word[1])
            high -= LARGEST_BYTE * (word[2] + word[3])
            out[(step + 1) * CODE_LINE] = <int32_t>(
                word[0] & 0xFF | (word[1] & 0xFF) << 8 | (word[2] & 0xFF) << 16 | word[3] << 24
            )
        out[0] = <int32_t>(low & 0xFFFF | high << 16)
        whole += low + high
        out += (format.steps + 1) * CODE_LINE
    out[0] = <int32_t>whole


cdef Coding encode(
    const Format* format, const double* row, const double* anchor, double* room, int32_t* out
) noexcept nogil:
    cdef Py_ssize_t k, features = format.features
    cdef Py_ssize_t padded = 4 * format.blocks * format.steps or 2 * format.words
    cdef double* vector = room
    cdef double* decoded = room + padded
    cdef int32_t* entries = <int32_t*>(room + 2 * padded)
    cdef double unit, square = rough_square(row, anchor, features)
    for k in range(features):
        vector[k] = row[k] - anchor[k]
    for k in range(features, padded):
        vector[k] = 0
    if format.blocks:
        unit = coarse_unit(format, vector)
    else:
        unit = sqrt(max(square, least_square())) / FINE_LENGTH
    cdef double factor = 1 / unit
    for k in range(padded):
        entries[k] = <int32_t>rounded(vector[k] * factor)
    if format.blocks:
        pack_coarse(format, entries, out)
    else:
        for k in range(format.words):
            out[k * CODE_LINE] = <int32_t>(
                <uint32_t>entries[2 * k] & 0xFFFF | <uint32_t>entries[2 * k + 1] << 16
            )
    for k in range(features):
        decoded[k] = unit * entries[k]
    return Coding(unit, square, rough_square(vector, decoded, features))


cdef void fill_encoding_kernels(SearchKernels* table) noexcept:
    table.rough_square = rough_square
    table.encode = encode
