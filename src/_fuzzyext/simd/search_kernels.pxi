# What the searches do to a pair of leaves. search_kernels.pxd describes each kernel.

from libc.float cimport DBL_MIN
from libc.stdint cimport uint64_t

from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.metric cimport PANEL, SQUARES, Metric
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Ranked, SearchKernels, Sieve, Tile, hidden
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_add, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat, vd_store,
    vd_sub, vd_tag, vd_unequal,
)

cdef enum:
    BOUND_PANELS = 2  # whose sums run side by side
    RANKS = 4  # found in one pass over a column, in registers


cdef inline Py_ssize_t vectors_for(Py_ssize_t count) noexcept nogil:
    return (count + LANES - 1) // LANES


cdef inline vd box_offset(vd x, double low, double high, bint far) noexcept nogil:
    if far:
        return vd_max(vd_sub(x, vd_splat(low)), vd_sub(vd_splat(high), x))
    return vd_sub(x, vd_min(vd_max(x, vd_splat(low)), vd_splat(high)))


cdef inline void square_bounds(
    const double* panels, Py_ssize_t count, Py_ssize_t features, const double* box, bint far,
    double* out,
) noexcept nogil:
    """`count` and `far` are constants where this is inlined, so the sums stay in registers."""
    cdef vd totals[BOUND_PANELS * PANEL_VECTORS]
    cdef Py_ssize_t k, v, at
    cdef vd offset
    for v in range(count * PANEL_VECTORS):
        totals[v] = vd_splat(0)
    for k in range(features):
        for v in range(count * PANEL_VECTORS):
            at = (v // PANEL_VECTORS * features + k) * PANEL + v % PANEL_VECTORS * LANES
            offset = box_offset(vd_load(panels + at), box[k], box[features + k], far)
            totals[v] = vd_add(totals[v], vd_mul(offset, offset))
    for v in range(count * PANEL_VECTORS):
        vd_store(out + v * LANES, totals[v])


cdef void box_bounds(
    const Metric* metric, const double* panels, Py_ssize_t panel_count, const double* box,
    bint far, double* scratch, double* out,
) noexcept nogil:
    cdef Py_ssize_t v, k, count, features = metric.features
    cdef const double* origin = scratch + PANEL * features
    while panel_count:
        count = BOUND_PANELS if metric.fold == SQUARES and panel_count >= BOUND_PANELS else 1
        if metric.fold != SQUARES:
            for k in range(features):
                for v in range(PANEL_VECTORS):
                    vd_store(scratch + k * PANEL + v * LANES, box_offset(
                        vd_load(panels + k * PANEL + v * LANES), box[k], box[features + k], far
                    ))
            distance_tile(metric, Rows(&origin, 1, 1), scratch, 1, out, 0)
        elif count == 1:
            square_bounds(panels, 1, features, box, far, out)
        elif far:
            square_bounds(panels, BOUND_PANELS, features, box, True, out)
        else:
            square_bounds(panels, BOUND_PANELS, features, box, False, out)
        panels += count * PANEL * features
        out += count * PANEL
        panel_count -= count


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


cdef inline LimitLanes row_limits(const Sieve* sieve, Py_ssize_t at) noexcept nogil:
    return limit_lanes(
        vd_splat(sieve.rows.scale[at]), vd_splat(max(sieve.rows.outward[at], sieve.forth)),
        vd_splat(max(sieve.rows.inward[at], sieve.back)),
    )


cdef Py_ssize_t sift_rows(
    const Sieve* sieve, const double* bounds, Py_ssize_t count, int* out
) noexcept nogil:
    cdef LimitLanes loosest = limit_lanes(
        vd_splat(sieve.column_scale), vd_splat(max(sieve.back, sieve.column_height)),
        vd_splat(max(sieve.forth, sieve.column_height)),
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


cdef inline Py_ssize_t sift_pairs(
    const Sieve* given, const Tile* tile, bint half, int* out
) noexcept nogil:
    cdef Sieve sieve = given[0]  # a copy cannot alias `out`
    cdef Py_ssize_t r, v, at, start, skipped, found = 0, columns = tile.columns
    cdef const double* values
    cdef LimitLanes row
    cdef uint64_t bits
    for r in range(tile.rows):
        values, row, start = tile.values + r * tile.stride, row_limits(&sieve, tile.chosen[r]), 0
        skipped = 0
        if half:
            skipped = (tile.chosen[r] + 1) % LANES
            start = tile.chosen[r] + 1 - skipped
        while start < columns:
            bits = 0
            for v in range(vectors_for(min(columns - start, 64))):
                at = start + v * LANES
                bits |= passing(
                    vd_load(values + at), row, limits_from(&sieve.columns, at), sieve.both
                ) << v * LANES
            bits = bits >> skipped << skipped
            found += list_bits(bits, columns - start, r << 16 | start, out + found)
            start, skipped = start + 64, 0
    return found


cdef Py_ssize_t sift(const Sieve* sieve, const Tile* tile, int* out) noexcept nogil:
    return sift_pairs(sieve, tile, False, out)


cdef Py_ssize_t sift_half(const Sieve* sieve, const Tile* tile, int* out) noexcept nogil:
    return sift_pairs(sieve, tile, True, out)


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


cdef void hide_alike(const Tile* tile, const double* labels) noexcept nogil:
    cdef Py_ssize_t r, v
    cdef double* values
    cdef vd own, unequal, alike
    for r in range(tile.rows):
        own = vd_splat(labels[tile.first_row + tile.chosen[r]])
        for v in range(vectors_for(tile.columns)):
            values = tile.values + r * tile.stride + v * LANES
            unequal = vd_unequal(own, vd_load(labels + tile.first_column + v * LANES))
            alike = vd_sub(vd_splat(1), unequal)
            vd_store(values, vd_max(vd_load(values), vd_mul(alike, vd_splat(hidden()))))


cdef inline vd displaced(vd* kept, vd key) noexcept nogil:
    """Sorts a key into the RANKS that are kept, and returns the one that drops out."""
    cdef Py_ssize_t k
    cdef vd lesser
    for k in range(RANKS):
        lesser = vd_min(kept[k], key)
        key = vd_max(kept[k], key)
        kept[k] = lesser
    return key


cdef void rank(const Tile* tile, Py_ssize_t first, Py_ssize_t count, Ranked* out) noexcept nogil:
    """Each pass over a column keeps the RANKS least, and leaves the rest for the next."""
    cdef vd kept[RANKS]
    cdef vd rest[LARGEST_LEAF]
    cdef vd value
    cdef Py_ssize_t r, v, k, turn, rows = tile.rows, stride = tile.stride
    cdef const double* values = tile.values + first
    for v in range(vectors_for(min(tile.columns - first, PANEL))):
        for turn in range((count + RANKS - 1) // RANKS):
            for k in range(RANKS):
                kept[k] = vd_splat(hidden())
            if turn:
                for r in range(turn * RANKS, rows):  # those before are `hidden`
                    rest[r] = displaced(kept, rest[r])
            else:
                for r in range(rows):
                    value = vd_max(vd_load(values + r * stride + v * LANES), vd_splat(DBL_MIN))
                    rest[r] = displaced(kept, vd_tag(value, <int>r))
            for k in range(RANKS):
                vd_store(&out.keys[turn * RANKS + k][v * LANES], kept[k])


cdef void fill_search_kernels(SearchKernels* table) noexcept:
    table.box_bounds = box_bounds
    table.select = select_points
    table.sift_rows = sift_rows
    table.sift = sift
    table.sift_half = sift_half
    table.row_maxima = row_maxima
    table.column_maxima = column_maxima
    table.hide_alike = hide_alike
    table.rank = rank
