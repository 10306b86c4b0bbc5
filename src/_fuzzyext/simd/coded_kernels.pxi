# The products of a few classes' 16-bit codes with those of all others.

from libc.stdint cimport int32_t

from _fuzzyext.simd.coded_kernels cimport (
    BATCH, GROUP, LINE, SHELF, CodedKernels, Hit, Seeker, Shelves, code_in,
)
from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.vector cimport (
    LANES, lowest_bit, prefetch, vd, vd_add, vd_less, vd_load, vd_mul, vd_splat, vd_store, vd_sub,
    vi, vi_dot, vi_high, vi_load, vi_low, vi_splat,
)


cdef inline void multiply_group(
    const int32_t** seekers, const Shelves* shelves, Py_ssize_t slot, vi* out
) noexcept nogil:
    """GROUP seekers by two vectors of slots."""
    cdef const int32_t* left = code_in(shelves, slot)
    cdef const int32_t* right = code_in(shelves, slot + 2 * LANES)
    cdef vi sums[2 * GROUP]
    cdef vi lower, upper, word
    cdef const int32_t* ahead = code_in(shelves, max(slot - SHELF, 0))
    cdef Py_ssize_t k, s
    for s in range(2 * GROUP):
        sums[s] = vi_splat(0)
    for k in range(shelves.words):
        lower, upper = vi_load(left + k * LINE), vi_load(right + k * LINE)
        prefetch(ahead + k * LINE)
        for s in range(GROUP):
            word = vi_splat(seekers[s][k])
            sums[2 * s] = vi_dot(sums[2 * s], word, lower)
            sums[2 * s + 1] = vi_dot(sums[2 * s + 1], word, upper)
    for s in range(2 * GROUP):
        out[s] = sums[s]


cdef inline Py_ssize_t list_hits(
    const Shelves* shelves, const Seeker* seeker, Py_ssize_t number, Py_ssize_t slot, vd products,
    Hit* hits,
) noexcept nogil:
    cdef double lanes[LANES]
    cdef Py_ssize_t lane, found = 0
    cdef vd bounds = vd_sub(
        vd_add(vd_splat(seeker.base), vd_load(shelves.base + slot)),
        vd_mul(vd_mul(vd_splat(seeker.unit), vd_load(shelves.unit + slot)), products),
    )
    cdef vd lightness = vd_add(vd_splat(seeker.lightness), vd_load(shelves.lightness + slot))
    cdef unsigned below = vd_less(bounds, vd_mul(vd_splat(seeker.limit), lightness))
    while below:
        vd_store(lanes, bounds)
        lane = lowest_bit(below)
        below &= below - 1
        hits[found] = Hit(lanes[lane], <int32_t>number, <int32_t>(slot + lane))
        found += 1
    return found


cdef inline Py_ssize_t hits_of_group(
    const Shelves* shelves, const Seeker* seekers, const Py_ssize_t* group, Py_ssize_t count,
    Py_ssize_t slot, Hit* hits,
) noexcept nogil:
    """Of the `count` seekers whose numbers are in `group`, in two vectors of slots."""
    cdef const int32_t* codes[GROUP]
    cdef vi sums[2 * GROUP]
    cdef Py_ssize_t s, v, found = 0
    for s in range(GROUP):
        codes[s] = seekers[group[min(s, count - 1)]].code
    multiply_group(codes, shelves, slot, sums)
    for s in range(count):
        for v in range(4):
            found += list_hits(
                shelves, seekers + group[s], group[s], slot + v * LANES,
                vi_high(sums[2 * s + v // 2]) if v % 2 else vi_low(sums[2 * s + v // 2]),
                hits + found,
            )
    return found


cdef Py_ssize_t next_hits(
    const Shelves* shelves, const Seeker* seekers, Py_ssize_t count, Py_ssize_t* shelf,
    Py_ssize_t last, Hit* hits,
) noexcept nogil:
    cdef Shelves own = shelves[0]  # a copy aliases nothing
    cdef Py_ssize_t looking[BATCH]
    cdef Py_ssize_t s, piece, group, lookers, found = 0, at = shelf[0]
    while at > last and not found:
        at -= 1
        lookers = 0
        for s in range(count):
            looking[lookers] = s
            lookers += seekers[s].slot > at * SHELF
        for piece in range(SHELF // (4 * LANES)):  # each stays in cache for all groups
            for group in range((lookers + GROUP - 1) // GROUP):
                found += hits_of_group(
                    &own, seekers, looking + group * GROUP, min(lookers - group * GROUP, GROUP),
                    at * SHELF + piece * 4 * LANES, hits + found,
                )
    shelf[0] = at
    return found


cdef double offset_square(
    const double* a, const double* a_offset, const double* b, const double* b_offset,
    Py_ssize_t features,
) noexcept nogil:
    cdef vd totals[PANEL_VECTORS]
    cdef double lanes[PANEL]
    cdef vd gaps
    cdef double gap, total = 0
    cdef Py_ssize_t panel, v, k, whole = features // PANEL
    for v in range(PANEL_VECTORS):
        totals[v] = vd_splat(0)
    for panel in range(whole):
        for v in range(PANEL_VECTORS):
            k = panel * PANEL + v * LANES
            gaps = vd_add(
                vd_sub(vd_load(a + k), vd_load(b + k)),
                vd_sub(vd_load(a_offset + k), vd_load(b_offset + k)),
            )
            totals[v] = vd_add(totals[v], vd_mul(gaps, gaps))
    for v in range(PANEL_VECTORS):
        vd_store(lanes + v * LANES, totals[v])
    for k in range(PANEL):
        total += lanes[k]
    for k in range(whole * PANEL, features):
        gap = (a[k] - b[k]) + (a_offset[k] - b_offset[k])
        total += gap * gap
    return total


cdef void fill_coded_kernels(CodedKernels* table) noexcept:
    table.next_hits = next_hits
    table.offset_square = offset_square
