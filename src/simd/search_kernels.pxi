# What the searches do to a pair of leaves. search_kernels.pxd describes each kernel.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from fuzzyext._core.metric cimport PANEL, SQUARES, Metric
from fuzzyext._core.search_kernels cimport (
    CODE_PANEL, LARGEST_LEAF, NEIGHBOURS, Factors, Limits, SearchKernels, Sieve, Tile,
)
from fuzzyext._core.vector cimport (
    LANES, REGISTERS, lowest_bit, vd, vd_add, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat,
    vd_store, vd_sub, vd_tag, vd_unequal, vi, vi_dot, vi_high, vi_load, vi_low, vi_splat,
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


cdef inline Py_ssize_t list_bits(
    uint64_t bits, Py_ssize_t valid, Py_ssize_t first, int* out
) noexcept nogil:
    """Lists those of the `valid` lowest bits that are set, numbered from `first`."""
    cdef Py_ssize_t count = 0
    bits &= ~(<uint64_t>0) >> (64 - min(valid, 64))
    while bits:
        out[count] = <int>first + lowest_bit(bits)
        bits &= bits - 1
        count += 1
    return count


cdef Py_ssize_t select_points(
    const double* values, Py_ssize_t count, double limit, bint above, int* out
) noexcept nogil:
    cdef Py_ssize_t v, start = 0, found = 0
    cdef uint64_t bits, chosen
    cdef vd lanes
    while start < count:
        bits = 0
        for v in range(vectors_for(min(count - start, 64))):
            lanes = vd_load(values + start + v * LANES)
            chosen = vd_less(vd_splat(limit), lanes) if above else vd_less(lanes, vd_splat(limit))
            bits |= chosen << v * LANES
        found += list_bits(bits, count - start, start, out + found)
        start += 64
    return found


ctypedef struct LimitLanes:
    vd scale, outward, inward


cdef inline LimitLanes limit_lanes(vd scale, vd outward, vd inward) noexcept nogil:
    cdef LimitLanes lanes
    lanes.scale, lanes.outward, lanes.inward = scale, outward, inward
    return lanes


cdef inline LimitLanes limits_from(const Limits* limits, Py_ssize_t at) noexcept nogil:
    return limit_lanes(
        vd_load(limits.scale + at), vd_load(limits.outward + at), vd_load(limits.inward + at)
    )


cdef inline LimitLanes row_limits(const Sieve* sieve, Py_ssize_t at) noexcept nogil:
    return limit_lanes(
        vd_splat(sieve.rows.scale[at]), vd_splat(max(sieve.rows.outward[at], sieve.forth)),
        vd_splat(max(sieve.rows.inward[at], sieve.back)),
    )


cdef inline uint64_t passing(vd values, LimitLanes a, LimitLanes b, bint both) noexcept nogil:
    cdef vd forth = vd_mul(a.scale, vd_max(a.outward, b.inward))
    cdef vd back = vd_mul(b.scale, vd_max(b.outward, a.inward))
    return vd_less(values, vd_min(forth, back) if both else vd_max(forth, back))


cdef Py_ssize_t sift_rows(
    const Sieve* sieve, const double* bounds, Py_ssize_t count, int* out
) noexcept nogil:
    cdef LimitLanes loosest = limit_lanes(
        vd_splat(sieve.column_scale), vd_splat(max(sieve.back, sieve.column_level)),
        vd_splat(max(sieve.forth, sieve.column_level)),
    )
    cdef Py_ssize_t v, at, start = 0, found = 0
    cdef uint64_t bits
    while start < count:
        bits = 0
        for v in range(vectors_for(min(count - start, 64))):
            at = start + v * LANES
            bits |= passing(
                vd_load(bounds + at), limits_from(&sieve.rows, at), loosest, sieve.both
            ) << v * LANES
        found += list_bits(bits, count - start, start, out + found)
        start += 64
    return found


cdef Py_ssize_t sift(const Sieve* given, const Tile* tile, int* out) noexcept nogil:
    cdef Sieve sieve = given[0]  # a copy cannot alias `out`
    cdef Py_ssize_t r, v, at, start, found = 0, columns = tile.columns
    cdef const double* values
    cdef LimitLanes row
    cdef uint64_t bits
    for r in range(tile.rows):
        values, row, start = tile.values + r * tile.stride, row_limits(&sieve, tile.chosen[r]), 0
        while start < columns:
            bits = 0
            for v in range(vectors_for(min(columns - start, 64))):
                at = start + v * LANES
                bits |= passing(
                    vd_load(values + at), row, limits_from(&sieve.columns, at), sieve.both
                ) << v * LANES
            found += list_bits(bits, columns - start, r << 16 | start, out + found)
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


cdef void column_maxima(const Tile* tile, double* maxima) noexcept nogil:
    cdef Py_ssize_t r, v
    cdef vd greatest
    for v in range(vectors_for(tile.columns)):
        greatest = vd_load(tile.values + v * LANES)
        for r in range(1, tile.rows):
            greatest = vd_max(greatest, vd_load(tile.values + r * tile.stride + v * LANES))
        vd_store(maxima + v * LANES, greatest)


cdef void hide_alike(const Tile* tile, const double* labels, double amount) noexcept nogil:
    cdef Py_ssize_t r, v
    cdef double* values
    cdef vd own, unequal
    for r in range(tile.rows):
        own = vd_splat(labels[tile.first_row + tile.chosen[r]])
        for v in range(vectors_for(tile.columns)):
            values = tile.values + r * tile.stride + v * LANES
            unequal = vd_unequal(own, vd_load(labels + tile.first_column + v * LANES))
            vd_store(
                values, vd_add(vd_load(values), vd_mul(vd_sub(vd_splat(1), unequal), vd_splat(amount)))
            )


cdef void keep_nearest(const Tile* tile, double* nearest) noexcept nogil:
    cdef vd kept[NEIGHBOURS]
    cdef vd value, lesser
    cdef Py_ssize_t r, v, k
    for v in range(vectors_for(tile.columns)):
        for k in range(NEIGHBOURS):
            kept[k] = vd_load(nearest + k * tile.stride + v * LANES)
        for r in range(tile.rows):
            value = vd_load(tile.values + r * tile.stride + v * LANES)
            value = vd_tag(value, tile.first_row + tile.chosen[r])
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


cdef inline void multiply_codes(
    const int32_t** rows, const int32_t* columns, Py_ssize_t words, vi* out
) noexcept nogil:
    """PRODUCT_ROWS rows by two vectors of columns."""
    cdef vi sums[2 * PRODUCT_ROWS]
    cdef vi lower, upper, word
    cdef Py_ssize_t k, r
    for r in range(2 * PRODUCT_ROWS):
        sums[r] = vi_splat(0)
    for k in range(words):
        lower = vi_load(columns + k * CODE_PANEL)
        upper = vi_load(columns + k * CODE_PANEL + 2 * LANES)
        for r in range(PRODUCT_ROWS):
            word = vi_splat(rows[r][k * CODE_PANEL])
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
                multiply_codes(codes + r, code_of(columns.codes, first, words), words, sums)
            for v in range(4):
                values[v] = vi_high(sums[2 * at + v // 2]) if v % 2 else vi_low(sums[2 * at + v // 2])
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
    table.column_maxima = column_maxima
    table.hide_alike = hide_alike
    table.keep_nearest = keep_nearest
    table.product = product
    table.rough_square = rough_square
    table.encode = encode
