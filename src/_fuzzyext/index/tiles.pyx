"""Comparing two leaves of an index: choose the rows that matter, bound or measure, then sift."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from _fuzzyext.index.boxes cimport box_bound, safe_bound
from _fuzzyext.index.filter cimport LOWER
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.rows.packed cimport Chosen
from _fuzzyext.rows.source cimport pack
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.margins cimport expansion_margin
from _fuzzyext.simd.metric cimport MINKOWSKI, PANEL, SQUARES, panels_for
from _fuzzyext.simd.search_kernels cimport Tile


cdef enum:
    # Features from which an exact tile costs more than the band's test of each of its pairs.
    DEAR_FEATURES = 128


cdef inline Tile* aim(Desk* desk, Node rows, Node columns, bint exact) noexcept nogil:
    desk.tile.first_row, desk.tile.first_column = rows.start, columns.start
    desk.tile.columns, desk.exact = columns.stop - columns.start, exact
    return &desk.tile


cdef void bound_points(
    Index index, Desk* desk, int leaf, const double* box, bint far, double* out
) noexcept nogil:
    """A bound from each point of the leaf to the box. Only if the index `selects`."""
    cdef int r
    kernels().search.box_bounds(
        &index.metric, index.panel_of(index.nodes[leaf].start), panels_for(index.size(leaf)), box,
        far, desk.panel, out,
    )
    if index.metric.fold == MINKOWSKI:
        for r in range(index.size(leaf)):
            out[r] = safe_bound(&index.metric, out[r], far)


cdef bint bound_from_afar(
    Index index, Desk* desk, int rows, Index other, int columns, double limit, bint far
) noexcept nogil:
    """Fills `desk.bounds` for the rows, if two Euclidean leaves are small beside `limit`.

    A box misjudges a distance by about its own size. With the centres A and B of the boxes,
    |x - y|² = |x - B|² + |y - A|² - |A - B|² - 2 (x - A)·(y - B), and the last term is small.
    """
    cdef Py_ssize_t k, features = index.metric.features
    cdef const double* a = index.tree.box(rows)
    cdef const double* b = other.tree.box(columns)
    cdef double* centre_a = desk.row_centre
    cdef double* centre_b = desk.column_centre
    cdef double sizes = 0, apart = 0, extreme = -INFINITY, sign = 1 if far else -1
    if index.metric.fold != SQUARES:
        return False
    for k in range(features):
        sizes += (a[features + k] - a[k]) ** 2 + (b[features + k] - b[k]) ** 2
        if not (4 if far else 100) * sizes < limit < INFINITY:
            return False
    for k in range(features):
        centre_a[k] = centre_a[features + k] = (a[k] + a[features + k]) / 2
        centre_b[k] = centre_b[features + k] = (b[k] + b[features + k]) / 2
        apart += (centre_a[k] - centre_b[k]) ** 2
    cdef double last_term = 2 * sqrt(
        box_bound(&index.metric, centre_a, a, True, NULL)
    ) * sqrt(box_bound(&index.metric, centre_b, b, True, NULL))
    bound_points(other, desk, columns, centre_a, False, desk.bounds)
    for k in range(other.size(columns)):
        extreme = max(extreme, sign * desk.bounds[k])
    extreme += last_term + expansion_margin(features, apart, sizes)
    bound_points(index, desk, rows, centre_b, False, desk.bounds)
    for k in range(index.size(rows)):
        desk.bounds[k] += sign * extreme - apart
    return True


cdef void choose_all(Index index, Desk* desk, int leaf) noexcept nogil:
    """Makes every point of the leaf a row of the tile."""
    cdef int r, count = index.size(leaf)
    desk.tile.rows = count
    for r in range(count):
        desk.chosen[r] = r


cdef void measure(Index index, Desk* desk, int rows, Index other, int columns) noexcept nogil:
    """Fills the tile with exact raw distances from the chosen points of the leaf `rows`.

    The leaf `columns` belongs to `other`: this index, or one with panels and no larger leaves.
    """
    aim(desk, index.nodes[rows], other.nodes[columns], True)
    fill_exactly(index, desk, other)


cdef void fill_exactly(Index index, Desk* desk, Index other) noexcept nogil:
    cdef Tile* tile = &desk.tile
    cdef Rows chosen = Rows(&desk.rows[0], tile.rows, PANEL if index.panels else 1)
    cdef Py_ssize_t r, p, at, features = index.metric.features, room = index.tree.source.room
    cdef const double* panels
    if index.packed is not None:
        index.packed.tile(
            Chosen(tile.first_row, tile.rows, tile.chosen), tile.first_column, desk.room,
            tile.values, tile.stride,
        )
        return
    if index.panels:
        panels = index.panel_of(tile.first_row)
        for r in range(chosen.count):
            at = desk.chosen[r]
            desk.rows[r] = panels + (at & -PANEL) * features + (at & PANEL - 1)
        kernels().distance.tile(
            &index.metric, chosen, other.panel_of(tile.first_column), panels_for(tile.columns),
            tile.values, tile.stride,
        )
        return
    for r in range(chosen.count):
        desk.rows[r] = index.tree.row(tile.first_row + desk.chosen[r], desk.room + r * room)
    for p in range(panels_for(tile.columns)):
        pack(
            &index.tree.source, index.tree.order, tile.first_column + p * PANEL,
            min(tile.columns - p * PANEL, PANEL), desk.room + chosen.count * room, desk.panel,
        )
        kernels().distance.tile(
            &index.metric, chosen, desk.panel, 1, tile.values + p * PANEL, tile.stride
        )


cdef Py_ssize_t estimate(
    Index index, Desk* desk, int rows, int columns, Side side, const Sieve* sieve
) noexcept nogil:
    """The filter's lower bounds, or minus its upper bounds, for two leaves that it has prepared.

    With a sieve, lists the pairs that pass; without one, fills the whole tile.
    """
    return kernels().search.product(
        index.filter.factors(rows, desk.bases.rows.values),
        index.filter.factors(columns, desk.bases.columns.values), &index.filter.format,
        -<int>side, aim(desk, index.nodes[rows], index.nodes[columns], False), sieve,
        <int32_t*>desk.panel, desk.pairs,
    )


cdef void choose(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns, double limit
) noexcept nogil:
    """Chooses the points of the leaf `rows` that may pass a sieve with no limit above `limit`."""
    if index.floors is not None:
        index.floors.bound(rows, columns, desk.bounds)
    elif not index.selects:
        choose_all(index, desk, rows)
        return
    elif not bound_from_afar(index, desk, rows, index, columns, limit, False):
        bound_points(index, desk, rows, index.tree.box(columns), False, desk.bounds)
    desk.tile.rows = kernels().search.sift_rows(sieve, desk.bounds, index.size(rows), desk.chosen)


cdef Py_ssize_t sift(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns, double limit
) noexcept nogil:
    """Lists the pairs of a chosen row and a column that may pass the sieve."""
    if not desk.tile.rows:
        return 0
    if not filters(index, desk):
        measure(index, desk, rows, index, columns)
        return kernels().search.sift(sieve, &desk.tile, desk.pairs)
    if index.filter.prepare(rows, columns, LOWER, &desk.bases) >= limit:
        return 0
    return estimate(index, desk, rows, columns, LOWER, sieve)


cdef Py_ssize_t sift_again(
    Index index, Desk* desk, const Sieve* sieve, int rows, int columns
) noexcept nogil:
    """The same rows through a tighter sieve. Exactly, if the filter still passes too many."""
    cdef Py_ssize_t found
    if not desk.exact:
        found = estimate(index, desk, rows, columns, LOWER, sieve)
        if index.metric.features >= DEAR_FEATURES or not worth_measuring(desk, found):
            return found
        measure(index, desk, rows, index, columns)
    return kernels().search.sift(sieve, &desk.tile, desk.pairs)


cdef void measure_several(
    Index index, Desk* desk, const int* i, const int* j, Py_ssize_t count, double* out
) noexcept nogil:
    """The raw distances of up to SIDE_BY_SIDE pairs of positions."""
    cdef const double* a[SIDE_BY_SIDE]
    cdef const double* b[SIDE_BY_SIDE]
    cdef const double* row = NULL
    cdef double totals[SIDE_BY_SIDE]
    cdef Py_ssize_t r, k, room = index.tree.source.room
    if index.metric.fold != SQUARES or index.packed is not None:
        for r in range(count):
            out[r] = index.raw(desk, i[r], j[r])
        return
    for r in range(SIDE_BY_SIDE):  # reading a row can cost more than a sum, so none is read twice
        totals[r] = 0
        if r < count and (not r or i[r] != i[r - 1]):
            row = index.tree.row(i[r], desk.room + 2 * r * room)
        a[r] = row
        b[r] = index.tree.row(j[r], desk.room + (2 * r + 1) * room) if r < count else row
    for k in range(index.metric.features):
        for r in range(SIDE_BY_SIDE):
            totals[r] += (a[r][k] - b[r][k]) * (a[r][k] - b[r][k])
    for r in range(count):
        out[r] = totals[r]


cdef void measure_from(
    Index index, Desk* desk, int i, const int* others, Py_ssize_t count, double* out
) noexcept nogil:
    """The raw distances from one position to up to SIDE_BY_SIDE others."""
    cdef int own[SIDE_BY_SIDE]
    cdef Py_ssize_t r
    for r in range(SIDE_BY_SIDE):
        own[r] = i
    measure_several(index, desk, own, others, count, out)


cdef void measure_pairs(Index index, Desk* desk, Py_ssize_t count) noexcept nogil:
    """Replaces the filter's bounds of the first listed pairs by their raw distances."""
    cdef int i[SIDE_BY_SIDE]
    cdef int j[SIDE_BY_SIDE]
    cdef double raws[SIDE_BY_SIDE]
    cdef Py_ssize_t r, several, first = 0
    if worth_measuring(desk, count):
        fill_exactly(index, desk, index)
        return
    while first < count:
        several = min(count - first, SIDE_BY_SIDE)
        for r in range(several):
            i[r], j[r] = pair_at(desk, first + r).i, pair_at(desk, first + r).j
        measure_several(index, desk, i, j, several, raws)
        for r in range(several):
            pair_at(desk, first + r).value[0] = raws[r]
        first += several
