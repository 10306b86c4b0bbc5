# The filter's product. index/filter.pyx has the proof of its bounds.

from libc.stdint cimport int32_t, uint64_t

from _fuzzyext.simd.bytes cimport vb_close, vb_dot, vb_open, vb_owed, vb_store_lifted
from _fuzzyext.simd.codes cimport CODE_LINE, Format, code_of
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Factors, SearchKernels, Sieve, Tile
from _fuzzyext.simd.vector cimport (
    LANES, REGISTERS, vd, vd_add, vd_load, vd_mul, vd_splat, vd_store, vd_sub, vi, vi_dot, vi_high,
    vi_load, vi_low, vi_splat,
)

cdef enum:
    PRODUCT_ROWS = REGISTERS // 4  # by two vectors: half of the registers hold sums


cdef inline void multiply_fine(
    const int32_t** rows, const int32_t* codes, Py_ssize_t first, Py_ssize_t words, vi* out
) noexcept nogil:
    """PRODUCT_ROWS rows by two vectors of columns."""
    cdef const int32_t* left = code_of(codes, first, words)
    cdef const int32_t* right = code_of(codes, first + 2 * LANES, words)
    cdef vi sums[2 * PRODUCT_ROWS]
    cdef vi lower, upper, word
    cdef Py_ssize_t k, r
    for r in range(2 * PRODUCT_ROWS):
        sums[r] = vi_splat(0)
    for k in range(words):
        lower, upper = vi_load(left + k * CODE_LINE), vi_load(right + k * CODE_LINE)
        for r in range(PRODUCT_ROWS):
            word = vi_splat(rows[r][k * CODE_LINE])
            sums[2 * r] = vi_dot(sums[2 * r], word, lower)
            sums[2 * r + 1] = vi_dot(sums[2 * r + 1], word, upper)
    for r in range(2 * PRODUCT_ROWS):
        out[r] = sums[r]


cdef inline void lift_columns(
    const int32_t* codes, Py_ssize_t first, const Format* format, int32_t* out
) noexcept nogil:
    """The entries of two vectors of columns, in the order in which `multiply_coarse` reads them."""
    cdef const int32_t* left = code_of(codes, first, format.words)
    cdef const int32_t* right = code_of(codes, first + 2 * LANES, format.words)
    cdef Py_ssize_t block, k, stride = format.steps + 1
    for block in range(format.blocks):
        for k in range(block * stride + 1, (block + 1) * stride):
            vb_store_lifted(out, vi_load(left + k * CODE_LINE))
            vb_store_lifted(out + 2 * LANES, vi_load(right + k * CODE_LINE))
            out += 4 * LANES


cdef inline void multiply_coarse(
    const int32_t** rows, const int32_t* lifted, const Format* format, vi* out
) noexcept nogil:
    """PRODUCT_ROWS rows by two vectors of lifted columns."""
    cdef vi sums[2 * PRODUCT_ROWS]
    cdef vi parts[2 * PRODUCT_ROWS]
    cdef vi lower, upper, word
    cdef Py_ssize_t _block, _step, r, at = 0
    for r in range(2 * PRODUCT_ROWS):
        sums[r] = vb_owed(rows[r // 2][(format.words - 1) * CODE_LINE])
    for _block in range(format.blocks):
        for r in range(2 * PRODUCT_ROWS):
            parts[r] = vb_open(sums[r], rows[r // 2][at])
        at += CODE_LINE
        for _step in range(format.steps):
            lower, upper = vi_load(lifted), vi_load(lifted + 2 * LANES)
            for r in range(PRODUCT_ROWS):
                word = vi_splat(rows[r][at])
                parts[2 * r] = vb_dot(parts[2 * r], lower, word)
                parts[2 * r + 1] = vb_dot(parts[2 * r + 1], upper, word)
            at += CODE_LINE
            lifted += 4 * LANES
        for r in range(2 * PRODUCT_ROWS):
            sums[r] = vb_close(sums[r], parts[r])
    for r in range(2 * PRODUCT_ROWS):
        out[r] = sums[r]


ctypedef struct ProductRow:
    double unit, base, scale, outward, inward


cdef Py_ssize_t product(
    Factors rows, Factors columns, const Format* format, double sign, const Tile* tile,
    const Sieve* sieve, int32_t* room, int* out,
) noexcept nogil:
    cdef const int32_t* codes[LARGEST_LEAF + PRODUCT_ROWS]
    cdef ProductRow terms[LARGEST_LEAF]
    cdef vi sums[2 * PRODUCT_ROWS]
    cdef vi halves
    cdef vd units[4]
    cdef vd bases[4]
    cdef vd values[4]
    cdef LimitLanes limits[4]
    cdef LimitLanes row
    cdef Py_ssize_t r, v, at, first = 0, found = 0, count = tile.rows
    cdef bint both = sieve != NULL and sieve.both
    cdef uint64_t bits
    for r in range(count + PRODUCT_ROWS):
        codes[r] = code_of(rows.codes, tile.chosen[min(r, count - 1)], format.words)
    for r in range(count):
        at = tile.chosen[r]
        terms[r].unit, terms[r].base = sign * rows.unit[at], sign * rows.base[at]
        if sieve:
            terms[r].scale = sieve.rows.scale[at]
            terms[r].outward = max(sieve.rows.outward[at], sieve.forth)
            terms[r].inward = max(sieve.rows.inward[at], sieve.back)
    while first < tile.columns:
        if format.blocks:
            lift_columns(columns.codes, first, format, room)
        for v in range(4):
            units[v] = vd_load(columns.unit + first + v * LANES)
            bases[v] = vd_mul(vd_splat(sign), vd_load(columns.base + first + v * LANES))
            if sieve:
                limits[v] = limits_from(&sieve.columns, first + v * LANES)
        for r in range(count):
            at = r & (PRODUCT_ROWS - 1)
            if not at and format.blocks:
                multiply_coarse(codes + r, room, format, sums)
            elif not at:
                multiply_fine(codes + r, columns.codes, first, format.words, sums)
            for v in range(4):
                halves = sums[2 * at + v // 2]
                values[v] = vi_high(halves) if v % 2 else vi_low(halves)
                values[v] = vd_sub(
                    vd_add(vd_splat(terms[r].base), bases[v]),
                    vd_mul(vd_mul(vd_splat(terms[r].unit), units[v]), values[v]),
                )
            if sieve:
                row = limit_lanes(
                    vd_splat(terms[r].scale), vd_splat(terms[r].outward), vd_splat(terms[r].inward)
                )
                bits = 0
                for v in range(4):
                    bits |= passing(values[v], row, limits[v], both) << v * LANES
                if not bits:
                    continue
                found += list_bits(bits, tile.columns - first, r << 16 | first, out + found)
            for v in range(4):
                vd_store(tile.values + r * tile.stride + first + v * LANES, values[v])
        first += 4 * LANES
    return found


cdef void fill_filter_kernels(SearchKernels* table) noexcept:
    table.product = product
