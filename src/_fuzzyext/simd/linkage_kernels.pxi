# Searches for the closest class. Lanes are read in order, so every width breaks ties alike.

from libc.float cimport DBL_EPSILON, DBL_MAX
from libc.math cimport INFINITY

from _fuzzyext.simd.linkage_kernels cimport CentrePanels, LinkageKernels, Nearest, lane_of
from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.vector cimport (
    LANES, lowest_bit, vd, vd_add, vd_div, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat,
    vd_store, vd_sub, vd_unequal,
)

cdef enum:
    CENTRE_VECTORS = 4  # sums that run side by side
    CENTRE_PANELS = CENTRE_VECTORS * LANES // PANEL


cdef inline void keep_cheapest(
    vd costs, Py_ssize_t first, Py_ssize_t excluded, Nearest* best
) noexcept nogil:
    cdef double lanes[LANES]
    cdef unsigned cheaper = vd_less(costs, vd_splat(best.cost))
    cdef Py_ssize_t lane
    while cheaper:
        vd_store(lanes, costs)
        lane = lowest_bit(cheaper)
        cheaper &= cheaper - 1
        if first + lane != excluded:
            best[0] = Nearest(lanes[lane], first + lane)
            cheaper &= vd_less(costs, vd_splat(best.cost))


cdef inline Nearest least_foreign(
    const double* values, Py_ssize_t count, double* floors, const double* labels, double own
) noexcept nogil:
    cdef Nearest best = Nearest(INFINITY, -1)
    cdef vd lanes, same
    cdef Py_ssize_t i, vectors = count // LANES
    for i in range(vectors):
        lanes = vd_load(values + i * LANES)
        if labels:
            same = vd_sub(vd_splat(1), vd_unequal(vd_load(labels + i * LANES), vd_splat(own)))
            lanes = vd_max(lanes, vd_mul(vd_add(same, same), vd_splat(DBL_MAX)))  # 0 or infinity
        keep_cheapest(lanes, i * LANES, -1, &best)
        if floors:
            vd_store(floors + i * LANES, vd_min(lanes, vd_load(floors + i * LANES)))
    for i in range(vectors * LANES, count):
        if labels and labels[i] == own:
            continue
        if values[i] < best.cost:
            best = Nearest(values[i], i)
        if floors:
            floors[i] = min(values[i], floors[i])
    return best


cdef Nearest least_value(const double* values, Py_ssize_t count, double* floors) noexcept nogil:
    return least_foreign(values, count, floors, NULL, 0)


cdef inline void offer_centres(
    const CentrePanels* centres, Py_ssize_t slot, Py_ssize_t panel, Py_ssize_t panels, bint plain,
    Nearest* best,
) noexcept nogil:
    """`panels` and `plain` are constants where this is inlined, so the sums stay in registers."""
    cdef Py_ssize_t k, v, at, features = centres.features, own = lane_of(slot, features)
    cdef vd totals[CENTRE_VECTORS]
    cdef vd coarse, fine, gap, lightness
    for v in range(panels * PANEL_VECTORS):
        totals[v] = vd_splat(0)
    for k in range(features):
        coarse = vd_splat(centres.coarse[own + k * PANEL])
        fine = vd_splat(centres.fine[own + k * PANEL])
        for v in range(panels * PANEL_VECTORS):
            at = ((panel + v // PANEL_VECTORS) * features + k) * PANEL + v % PANEL_VECTORS * LANES
            gap = vd_add(
                vd_sub(coarse, vd_load(centres.coarse + at)),
                fine if plain else vd_sub(fine, vd_load(centres.fine + at)),
            )
            totals[v] = vd_add(totals[v], vd_mul(gap, gap))
    for v in range(panels * PANEL_VECTORS):
        at = panel * PANEL + v * LANES
        lightness = vd_add(vd_splat(centres.lightness[slot]), vd_load(centres.lightness + at))
        # Division is slow, so a product that errs on the generous side goes first.
        if vd_less(totals[v], vd_mul(lightness, vd_splat(best.cost * (1 + 4 * DBL_EPSILON)))):
            keep_cheapest(vd_div(totals[v], lightness), at, slot, best)


cdef void nearest_centre(
    const CentrePanels* centres, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t plain,
    Py_ssize_t stop, Nearest* best,
) noexcept nogil:
    cdef CentrePanels own = centres[0]  # copies alias nothing
    cdef Nearest found = best[0]
    while start + CENTRE_PANELS <= plain:
        offer_centres(&own, slot, start, CENTRE_PANELS, True, &found)
        start += CENTRE_PANELS
    while start + CENTRE_PANELS <= stop:
        offer_centres(&own, slot, start, CENTRE_PANELS, False, &found)
        start += CENTRE_PANELS
    while start < stop:
        offer_centres(&own, slot, start, 1, False, &found)
        start += 1
    best[0] = found


cdef void fill_linkage_kernels(LinkageKernels* table) noexcept:
    table.least = least_value
    table.least_foreign = least_foreign
    table.nearest_centre = nearest_centre
