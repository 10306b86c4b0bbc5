"""Near neighbours, not surely the nearest: from a limited number of the nearest leaves."""

from libc.math cimport INFINITY

from _fuzzyext.index.filter cimport LOWER
from _fuzzyext.index.index cimport Desk, Visit, next_visit, start_walk
from _fuzzyext.index.tiles cimport bound_points, choose_all, estimate, filters, measure
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, SQUARES
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, NEIGHBOURS

cdef double UNSEEN = 1e300  # finite, since a tag would turn infinity into NaN
# How far the search goes, in mean distances to the last neighbour. Going on costs more than the
# band spends on what is missed.
cdef double REACH = 0.6

cdef enum:
    SHARE = 8  # at most one leaf in so many is looked at


cdef bint fill_tile(Index index, Desk* desk, int rows, int columns, double radius) noexcept nogil:
    if index.selects and rows != columns:
        bound_points(index, desk, rows, index.tree.box(columns), False, desk.bounds)
        desk.tile.rows = kernels().search.select(
            desk.bounds, index.size(rows), radius, False, desk.chosen
        )
    else:
        choose_all(index, desk, rows)
    if not desk.tile.rows:
        return False
    if not filters(index, desk):
        measure(index, desk, rows, index, columns)
    elif index.filter.prepare(rows, columns, LOWER, &desk.bases) < radius:
        estimate(index, desk, rows, columns, LOWER, NULL)
    else:
        return False
    return True


cdef inline double mean_seen(
    const double* values, const double* labels, Py_ssize_t count
) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i, seen = 0
    cdef bint counts
    for i in range(count):
        counts = values[i] < UNSEEN / 2 and (not labels or labels[i] >= 0)
        total += values[i] if counts else 0
        seen += counts
    return total / seen if seen else INFINITY


cdef int find_neighbours(
    Index index, int leaf, const double* labels, double* out, int worker
) except -1 nogil:
    cdef Desk* desk = index.desks[worker]
    cdef double nearest[NEIGHBOURS * (LARGEST_LEAF + PANEL)]
    cdef Py_ssize_t c, k, tiles = 0, stride = desk.tile.stride, count = index.size(leaf)
    cdef Py_ssize_t most_tiles = max(
        index.tree.leaf_count // SHARE, 4 if index.large_leaves else 16
    )
    cdef Py_ssize_t gauge = 0 if labels else NEIGHBOURS - 1
    cdef const double* own_labels = labels + index.nodes[leaf].start if labels else NULL
    cdef double radius = INFINITY, reach = 1.01  # an island needs its link, tied or not
    cdef Visit visit
    if not labels:
        reach = REACH * REACH if index.metric.fold == SQUARES else REACH
    for k in range(NEIGHBOURS):
        for c in range(count + PANEL):
            nearest[k * stride + c] = UNSEEN
    if index.border:
        start_walk(desk, index.partner(leaf), 0)
    else:
        index.descend_to(desk, leaf, False)
    # A leaf deep inside one label gives up early.
    while desk.depth and tiles < (most_tiles if radius < INFINITY else 4):
        visit = next_visit(desk)
        if visit.bound >= radius:
            continue
        if index.nodes[visit.node].right:
            index.descend(desk, leaf, visit.node, False)
        elif fill_tile(index, desk, visit.node, leaf, radius):
            if labels:
                kernels().search.hide_alike(&desk.tile, labels, UNSEEN)
            elif visit.node == leaf:
                for c in range(count):
                    desk.tile.values[c * stride + c] = UNSEEN
            kernels().search.keep_nearest(&desk.tile, nearest)
            tiles += 1
            if tiles < 4 or tiles % 4 == 0:
                radius = reach * mean_seen(nearest + gauge * stride, own_labels, count)
            if tiles % 16 == 0 or index.large_leaves:
                index.team.check(worker)
    for c in range(count):
        for k in range(NEIGHBOURS):
            out[c * NEIGHBOURS + k] = nearest[k * stride + c]
    return 0
