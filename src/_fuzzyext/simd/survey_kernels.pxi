# The survey's kernel. survey_kernels.pxd describes it.

from libc.stdint cimport uint64_t

from _fuzzyext.simd.search_kernels cimport Tile
from _fuzzyext.simd.survey_kernels cimport Ends, Keeper, SurveyKernels, above, keys_of, lowered
from _fuzzyext.simd.vector cimport (
    LANES, lowest_bit, vd, vd_add, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat, vd_store,
    vd_sub, vd_tag,
)


cdef inline void keep(
    const Keeper* keeper, Py_ssize_t point, double value, Py_ssize_t position
) noexcept nogil:
    """Each place takes the middle one of its own key, the key before it and the new key."""
    if not value < keeper.limits[point]:
        return
    cdef double* keys = keys_of(keeper, point)
    cdef vd key = vd_tag(vd_splat(lowered(value)), <int>position)
    cdef Py_ssize_t at = keeper.width
    while at:
        at -= LANES
        vd_store(keys + at, vd_min(vd_load(keys + at), vd_max(vd_load(keys + at - 1), key)))
    keeper.limits[point] = above(keys[keeper.width - 1])


cdef inline uint64_t wanted_lanes(vd values, double limit, const double* limits) noexcept nogil:
    return vd_less(values, vd_max(vd_splat(limit), vd_load(limits)))


cdef inline vd gather_run(
    const Tile* tile, const Ends* rows, const Ends* columns, Py_ssize_t r, Py_ssize_t start,
    Py_ssize_t count, bint far, vd least,
) noexcept nogil:
    """Up to 64 pairs of one row, which may lower `least`. Where inlined, `far` is a constant."""
    cdef const double* values = tile.values + r * tile.stride
    cdef const double* slack = columns.slack
    cdef const double* near_limits = columns.near.limits
    cdef const double* far_limits = columns.far.limits
    cdef double value, own_slack = rows.slack[r], near_limit = rows.near.limits[r]
    cdef double far_limit = rows.far.limits[r] if far else 0
    cdef uint64_t nears = 0, fars = 0, valid = ~(<uint64_t>0) >> (64 - count)
    cdef bint apart = tile.first_row != tile.first_column
    cdef Py_ssize_t v, c
    cdef vd lower, gap
    for v in reversed(range(vectors_for(count))):
        c = start + v * LANES
        lower = vd_load(values + c)
        least = vd_min(least, lower)
        nears = nears << LANES | wanted_lanes(lower, near_limit, near_limits + c)
        if far:
            gap = vd_mul(vd_splat(-2), vd_add(vd_splat(own_slack), vd_load(slack + c)))
            fars = fars << LANES | wanted_lanes(vd_sub(gap, lower), far_limit, far_limits + c)
    if not apart and start <= r < start + count:
        valid ^= <uint64_t>1 << (r - start)
    nears &= valid
    fars &= valid
    while nears:
        c = start + lowest_bit(nears)
        nears &= nears - 1
        keep(&rows.near, r, values[c], tile.first_column + c)
        if apart:
            keep(&columns.near, c, values[c], tile.first_row + r)
    while fars:
        c = start + lowest_bit(fars)
        fars &= fars - 1
        value = -2 * (own_slack + slack[c]) - values[c]
        keep(&rows.far, r, value, tile.first_column + c)
        if apart:
            keep(&columns.far, c, value, tile.first_row + r)
    return least


cdef double gather(const Tile* tile, const Ends* rows, const Ends* columns) noexcept nogil:
    cdef Py_ssize_t r, run, count
    cdef vd least = vd_load(tile.values)
    cdef double lanes[LANES]
    for run in range((tile.columns + 63) // 64):
        count = min(tile.columns - 64 * run, 64)
        for r in range(tile.rows):
            if rows.far.width:
                least = gather_run(tile, rows, columns, r, 64 * run, count, True, least)
            else:
                least = gather_run(tile, rows, columns, r, 64 * run, count, False, least)
    vd_store(lanes, least)
    for r in range(1, LANES):
        lanes[0] = min(lanes[0], lanes[r])
    return lanes[0]


cdef void fill_survey_kernels(SurveyKernels* table) noexcept:
    table.gather = gather
