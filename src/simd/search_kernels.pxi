# What the searches do to a pair of leaves. search_kernels.pxd describes each kernel.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from fuzzyext._core.metric cimport PANEL, SQUARES, Metric
from fuzzyext._core.search_kernels cimport (
    CODE_PANEL, NEIGHBOURS, Factors, SearchKernels, Sieve, Tile,
)
from fuzzyext._core.vector cimport (
    LANES, REGISTERS, lowest_bit, vd, vd_add, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat,
    vd_store, vd_sub, vd_tag, vi, vi_dot, vi_high, vi_load, vi_low, vi_splat,
)

cdef enum:
    PRODUCT_ROWS = REGISTERS // 4  # by two vectors: half of the registers hold sums


cdef inline Py_ssize_t vectors_for(Py_ssize_t count) noexcept nogil:
    return (count + LANES - 1) // LANES


cdef inline vd box_offset(vd x, double low, double high, bint far) noexcept nogil:
    if far:
        return vd_max(vd_sub(x, vd_splat(low)), vd_sub(vd_splat(high), x))
    return vd_sub(x, vd_min(vd_max(x, vd_splat(low)), vd_splat(high)))


cdef void box_bounds(
    const Metric* metric, const double* panels, Py_ssize_t panel_count, const double* box,
    bint far, double* scratch, double* out,
) noexcept nogil:
    cdef Py_ssize_t p, v, k, features = metric.features
    cdef const double* origin = scratch + PANEL * features
    cdef const double* lanes
    cdef vd offset, total
    for p in range(panel_count):
        for v in range(PANEL_VECTORS):
            lanes = panels + p * PANEL * features + v * LANES
            total = vd_splat(0)
            for k in range(features):
                offset = box_offset(vd_load(lanes + k * PANEL), box[k], box[features + k], far)
                if metric.fold == SQUARES:
                    total = vd_add(total, vd_mul(offset, offset))
                else:
                    vd_store(scratch + k * PANEL + v * LANES, offset)
            vd_store(out + p * PANEL + v * LANES, total)
        if metric.fold != SQUARES:
            distance_tile(metric, Rows(&origin, 1, 1), scratch, 1, out + p * PANEL, 0)


cdef inline Py_ssize_t list_bits(uint64_t bits, int first, int* out) noexcept nogil:
    cdef Py_ssize_t count = 0
    while bits:
        out[count] = first + lowest_bit(bits)
        bits &= bits - 1
        count += 1
    return count


cdef inline uint64_t first_bits(Py_ssize_t count) noexcept nogil:
    return ~(<uint64_t>0) >> (64 - count)


cdef Py_ssize_t select_points(
    const double* values, Py_ssize_t count, double limit, bint above, int first, int* out
) noexcept nogil:
    cdef Py_ssize_t v, start = 0, found = 0
    cdef uint64_t bits, passing
    cdef vd lanes
    while start < count:
        bits = 0
        for v in range(vectors_for(min(count - start, 64))):
            lanes = vd_load(values + start + v * LANES)
            passing = vd_less(vd_splat(limit), lanes) if above else vd_less(lanes, vd_splat(limit))
            bits |= passing << v * LANES
        bits &= first_bits(min(count - start, 64))
        found += list_bits(bits, first + <int>start, out + found)
        start += 64
    return found


cdef inline vd loosest_limit(const Sieve* sieve, vd scale, vd outward, vd inward) noexcept nogil:
    cdef vd forth = vd_mul(scale, vd_max(outward, vd_splat(max(sieve.forth, sieve.column_level))))
    cdef vd back = vd_mul(
        vd_splat(sieve.column_scale), vd_max(inward, vd_splat(max(sieve.back, sieve.column_level)))
    )
    return vd_min(forth, back) if sieve.both else vd_max(forth, back)


cdef Py_ssize_t sift_rows(
    const Sieve* sieve, const double* bounds, Py_ssize_t count, int first, int* out
) noexcept nogil:
    cdef Py_ssize_t v, at, start = 0, found = 0
    cdef uint64_t bits
    cdef vd limit
    while start < count:
        bits = 0
        for v in range(vectors_for(min(count - start, 64))):
            at = first + start + v * LANES
            limit = loosest_limit(
                sieve, vd_load(sieve.scale + at), vd_load(sieve.outward + at),
                vd_load(sieve.inward + at),
            )
            bits |= <uint64_t>vd_less(vd_load(bounds + at - first), limit) << v * LANES
        bits &= first_bits(min(count - start, 64))
        found += list_bits(bits, first + <int>start, out + found)
        start += 64
    return found


cdef Py_ssize_t sift(const Sieve* given, const Tile* tile, int first, int* out) noexcept nogil:
    cdef Sieve sieve = given[0]
    cdef Py_ssize_t r, v, at, start, found = 0, vectors = vectors_for(tile.columns)
    cdef const double* row
    cdef vd scale, outward, inward, least, forth, back
    cdef uint64_t bits
    for r in range(tile.rows):
        row, at = tile.values + r * tile.stride, tile.positions[r]
        scale = vd_splat(sieve.scale[at])
        outward, inward = vd_splat(sieve.outward[at]), vd_splat(sieve.inward[at])
        if vectors * LANES > 64:
            least = vd_load(row)
            for v in range(1, vectors):
                least = vd_min(least, vd_load(row + v * LANES))
            if not vd_less(least, loosest_limit(&sieve, scale, outward, inward)):
                continue
        outward, inward = vd_max(outward, vd_splat(sieve.forth)), vd_max(inward, vd_splat(sieve.back))
        start = 0
        while start < tile.columns:
            bits = 0
            for v in range(vectors_for(min(tile.columns - start, 64))):
                at = first + start + v * LANES
                forth = vd_mul(scale, vd_max(outward, vd_load(sieve.inward + at)))
                back = vd_mul(vd_load(sieve.scale + at), vd_max(inward, vd_load(sieve.outward + at)))
                bits |= <uint64_t>vd_less(
                    vd_load(row + at - first), vd_min(forth, back) if sieve.both else vd_max(forth, back)
                ) << v * LANES
            bits &= first_bits(min(tile.columns - start, 64))
            found += list_bits(bits, <int>(r << 16 | start), out + found)
            start += 64
    return found


cdef void row_maxima(const Tile* tile, double* out) noexcept nogil:
    cdef double lanes[LANES]
    cdef Py_ssize_t r, v
    cdef double greatest
    cdef vd partial
    for r in range(tile.rows):
        partial = vd_load(tile.values + r * tile.stride)
        for v in range(1, vectors_for(tile.columns)):
            partial = vd_max(partial, vd_load(tile.values + r * tile.stride + v * LANES))
        vd_store(lanes, partial)
        greatest = lanes[0]
        for v in range(1, LANES):
            greatest = max(greatest, lanes[v])
        out[r] = greatest


cdef void raise_to_column_maxima(const Tile* tile, double* maxima) noexcept nogil:
    cdef Py_ssize_t r, v
    cdef vd greatest
    for v in range(vectors_for(tile.columns)):
        greatest = vd_load(maxima + v * LANES)
        for r in range(tile.rows):
            greatest = vd_max(greatest, vd_load(tile.values + r * tile.stride + v * LANES))
        vd_store(maxima + v * LANES, greatest)


cdef void keep_nearest(const Tile* tile, double* nearest) noexcept nogil:
    cdef vd kept[NEIGHBOURS]
    cdef vd value, lesser
    cdef Py_ssize_t r, v, k
    for v in range(vectors_for(tile.columns)):
        for k in range(NEIGHBOURS):
            kept[k] = vd_load(nearest + k * tile.stride + v * LANES)
        for r in range(tile.rows):
            value = vd_tag(vd_load(tile.values + r * tile.stride + v * LANES), tile.positions[r])
            for k in range(NEIGHBOURS):
                lesser = vd_min(kept[k], value)
                value = vd_max(kept[k], value)
                kept[k] = lesser
        for k in range(NEIGHBOURS):
            vd_store(nearest + k * tile.stride + v * LANES, kept[k])


cdef inline const int32_t* code_of(
    const int32_t* codes, Py_ssize_t point, Py_ssize_t words
) noexcept nogil:
    return codes + (point - point % CODE_PANEL) * words + point % CODE_PANEL


cdef inline void store_bounds(
    vd product, Factors rows, Py_ssize_t r, Factors columns, Py_ssize_t c, double* out
) noexcept nogil:
    cdef vd unit = vd_mul(vd_splat(rows.unit[r]), vd_load(columns.unit + c))
    cdef vd base = vd_add(vd_splat(rows.base[r]), vd_load(columns.base + c))
    vd_store(out, vd_sub(base, vd_mul(unit, product)))


cdef void product(Factors rows, Factors columns, Py_ssize_t words, Tile* tile) noexcept nogil:
    cdef vi sums[PRODUCT_ROWS][2]
    cdef vi lower, upper, word
    cdef const int32_t* left
    cdef const int32_t* right
    cdef double* values = tile.values
    cdef double* out
    cdef Py_ssize_t k, r, h, at, top, first = 0, stride = tile.stride
    while first < tile.columns:
        right, top = code_of(columns.codes, first, words), 0
        while top < tile.rows:
            left = code_of(rows.codes, top, words)
            for r in range(PRODUCT_ROWS):
                sums[r][0] = sums[r][1] = vi_splat(0)
            for k in range(words):
                lower = vi_load(right + k * CODE_PANEL)
                upper = vi_load(right + k * CODE_PANEL + 2 * LANES)
                for r in range(PRODUCT_ROWS):
                    word = vi_splat(left[k * CODE_PANEL + r])
                    sums[r][0] = vi_dot(sums[r][0], word, lower)
                    sums[r][1] = vi_dot(sums[r][1], word, upper)
            for r in range(PRODUCT_ROWS):
                for h in range(2):
                    at = first + 2 * h * LANES
                    out = values + (top + r) * stride + at
                    store_bounds(vi_low(sums[r][h]), rows, top + r, columns, at, out)
                    store_bounds(vi_high(sums[r][h]), rows, top + r, columns, at + LANES, out + LANES)
            top += PRODUCT_ROWS
        first += 4 * LANES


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
        out[k * CODE_PANEL] = <int32_t>(
            rounded((row[2 * k] - anchor[2 * k]) * factor)
            | rounded((row[2 * k + 1] - anchor[2 * k + 1]) * factor) << 16
        )
    if features % 2:
        out[last // 2 * CODE_PANEL] = rounded((row[last] - anchor[last]) * factor)


cdef void fill_search_kernels(SearchKernels* table) noexcept:
    table.box_bounds = box_bounds
    table.select = select_points
    table.sift_rows = sift_rows
    table.sift = sift
    table.row_maxima = row_maxima
    table.raise_to_column_maxima = raise_to_column_maxima
    table.keep_nearest = keep_nearest
    table.product = product
    table.rough_square = rough_square
    table.encode = encode
