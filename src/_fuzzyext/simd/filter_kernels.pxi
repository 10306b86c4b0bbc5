# The product filter's kernels. src/distance/filter.pyx has the proof of its bounds.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.search_kernels cimport (
    CODE_LINE, LARGEST_LEAF, Factors, SearchKernels, Sieve, Tile,
)
from _fuzzyext.simd.vector cimport (
    LANES, REGISTERS, vd, vd_add, vd_load, vd_mul, vd_splat, vd_store, vd_sub, vi, vi_dot, vi_high,
    vi_load, vi_low, vi_splat,
)

cdef enum:
    PRODUCT_ROWS = REGISTERS // 4  # by two vectors: half of the registers hold sums


cdef inline const int32_t* code_of(
    const int32_t* codes, Py_ssize_t point, Py_ssize_t words
) noexcept nogil:
    return codes + (point - point % CODE_LINE) * words + point % CODE_LINE


cdef inline void multiply_codes(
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


ctypedef struct ProductRow:
    double unit, base, scale, outward, inward


cdef Py_ssize_t product(
    Factors rows, Factors columns, Py_ssize_t words, double sign, const Tile* tile,
    const Sieve* sieve, int* out,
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
        codes[r] = code_of(rows.codes, tile.chosen[min(r, count - 1)], words)
    for r in range(count):
        at = tile.chosen[r]
        terms[r].unit, terms[r].base = sign * rows.unit[at], sign * rows.base[at]
        if sieve:
            terms[r].scale = sieve.rows.scale[at]
            terms[r].outward = max(sieve.rows.outward[at], sieve.forth)
            terms[r].inward = max(sieve.rows.inward[at], sieve.back)
    while first < tile.columns:
        for v in range(4):
            units[v] = vd_load(columns.unit + first + v * LANES)
            bases[v] = vd_mul(vd_splat(sign), vd_load(columns.base + first + v * LANES))
            if sieve:
                limits[v] = limits_from(&sieve.columns, first + v * LANES)
        for r in range(count):
            at = r & (PRODUCT_ROWS - 1)
            if not at:
                multiply_codes(codes + r, columns.codes, first, words, sums)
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


cdef inline uint32_t rounded(double value) noexcept nogil:
    # Shifted to be positive, so that the cast, which truncates, rounds to the nearest.
    return (<int32_t>(value + 32768.5) - 32768) & 0xFFFF


cdef void encode(
    const double* row, const double* anchor, double factor, Py_ssize_t features, int32_t* out
) noexcept nogil:
    cdef Py_ssize_t k, last = features - 1
    for k in range(features // 2):
        out[k * CODE_LINE] = <int32_t>(
            rounded((row[2 * k] - anchor[2 * k]) * factor)
            | rounded((row[2 * k + 1] - anchor[2 * k + 1]) * factor) << 16
        )
    if features % 2:
        out[last // 2 * CODE_LINE] = rounded((row[last] - anchor[last]) * factor)


cdef void fill_filter_kernels(SearchKernels* table) noexcept:
    table.product = product
    table.rough_square = rough_square
    table.encode = encode
