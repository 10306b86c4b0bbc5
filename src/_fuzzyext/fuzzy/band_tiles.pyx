"""The band's search from the points of one leaf. Rules 3 to 5 of band_search.pyx apply here."""

cimport cython
from libc.math cimport INFINITY, M_PI, sin, sqrt
from libc.string cimport memcpy, memset

from _fuzzyext.fuzzy.hubs cimport Summary
from _fuzzyext.graph.links cimport MUTUAL, RECIPROCAL
from _fuzzyext.index.tiles cimport (
    bound_points, choose, filters, measure, measure_pairs, pair_at, sift, sift_again,
)
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.margins cimport chord_margin
from _fuzzyext.simd.metric cimport ARC, PANEL, finished, panels_for

cdef enum:
    # Rule 4 costs a climb of the forest for each row. That pays at once if the rows' leaf is this
    # many times higher than the columns' (both raised), as when it holds an outlier,
    SKEW = 8
    # and otherwise if this many pairs for each row are left, each of which would cost a climb.
    CROWD = 12
    FEW_PAIRS = 12  # are sorted sooner by insertion than by counting over a leaf

cdef double SHORT_CHORD = 1e-3  # radii; it differs from its arc only in the eighth digit


cdef Py_ssize_t keep_ascending(Desk* desk, Py_ssize_t count) noexcept nogil:
    """A leaf's tile with itself lists each pair twice."""
    cdef int* pairs = desk.pairs
    cdef Py_ssize_t k, kept = 0
    cdef int pair
    for k in range(count):
        pairs[kept] = pair = pairs[k]
        kept += desk.chosen[pair >> 16] < pair & 0xFFFF
    return kept


cdef inline double narrowed(
    double scale, double least_height, double share, double radius
) noexcept nogil:
    """A scale times the lesser of `share` and that of the chord at its least limit."""
    cdef double half_angle
    if scale * least_height > radius * radius:  # below a radian, the nodes' share is sharp enough
        half_angle = min(sqrt(scale * least_height) / (2 * radius), M_PI / 2)
        share = min(share, (sin(half_angle) / half_angle) ** 2)
    return scale * share * (1 + chord_margin())


@cython.final
cdef class Comparer:
    """One worker's band, and its scratch space."""

    def __init__(self, Hubs hubs, int worker, Band known):
        self.arena, self.index, self.weights, self.hubs = Arena(), hubs.index, hubs.weights, hubs
        self.desk = self.index.desks[worker]
        self.band = Band(hubs.forest, self.weights.pairing == MUTUAL, known=known)
        self.spare = <int*>self.arena.take(self.desk.tile.stride ** 2, sizeof(int))

    cdef Sieve sieve(self, int rows, int columns, Passage passage) noexcept nogil:
        """Rule 3. The passage is from the rows' hub."""
        cdef const Summary* other = self.hubs.summaries + columns
        cdef Sieve sieve = Sieve(
            self.hubs.limits(rows), self.hubs.limits(columns), self.hubs.raised(passage.forth),
            self.hubs.raised(passage.back), self.weights.pairing == RECIPROCAL, other.scale,
            self.hubs.raised(other.height),
        )
        if self.index.metric.finish == ARC and rows != columns:
            self.narrow_to_chords(&sieve, rows, columns, sieve.back)
        return sieve

    cdef void narrow_to_chords(
        self, Sieve* sieve, int rows, int columns, double least_back
    ) noexcept nogil:
        """Limits are squared arcs, and so too wide for chords: all pairs of far towns would pass.

        The longer a chord, the less it is of its arc. So a limit may be cut by that share at any
        length below it, or at the nodes' least distance. No way back is below `least_back`.
        """
        cdef double radius = self.index.metric.radius
        cdef double bound = self.index.visit(self.desk, rows, columns, False).bound
        if bound < (SHORT_CHORD * radius) ** 2:
            return
        cdef double share = bound / finished(&self.index.metric, bound) ** 2
        cdef const double* scale = self.hubs.limits(rows).scale
        cdef Py_ssize_t k
        for k in range(self.index.size(rows)):
            self.row_scales[k] = narrowed(
                scale[k], max(sieve.rows.outward[k], sieve.forth), share, radius
            )
        sieve.rows.scale = &self.row_scales[0]
        sieve.column_scale = narrowed(self.hubs.summaries[columns].scale, least_back, share, radius)
        if not self.index.nodes[columns].right:  # only a leaf's points are sifted one by one
            scale = self.hubs.limits(columns).scale
            for k in range(self.index.size(columns)):
                self.column_scales[k] = narrowed(scale[k], least_back, share, radius)
            sieve.columns.scale = &self.column_scales[0]

    cdef bint has_rows_for(self, int leaf, int node, double floor) noexcept nogil:
        """Whether rule 3 leaves any of the leaf's points, by their distances to a node's box."""
        cdef Sieve sieve = self.sieve(leaf, node, self.band.passage(
            self.hubs.summaries[leaf].hub, self.hubs.summaries[node].hub, floor
        ))
        bound_points(
            self.index, self.desk, leaf, self.index.tree.box(node), False, self.desk.bounds
        )
        return kernels().search.sift_rows(
            &sieve, self.desk.bounds, self.index.size(leaf), self.desk.chosen
        ) > 0

    cdef int compare(self, int leaf, int other, double floor) except -1 nogil:
        """Offers the band the pairs of two leaves that may matter. None is below `floor`."""
        cdef Summary a = self.hubs.summaries[leaf], b = self.hubs.summaries[other]
        cdef double height = self.hubs.forest.height(a.hub, b.hub)
        cdef Passage passage = Passage(height, height)
        # Rows are chosen one by one, so they come from the leaf whose heights vary more.
        cdef bint swapped = a.height < b.height
        cdef Desk* desk = self.desk
        cdef Py_ssize_t k, found, kept = 0
        cdef Pair pair
        self.floor = floor
        if self.index.large_leaves or height > max(a.height, b.height):  # worth asking the band
            self.band.flush()
            passage = self.band.passage(a.hub, b.hub, floor)
        if swapped:
            found = self.candidates(other, leaf, Passage(passage.back, passage.forth))
        else:
            found = self.candidates(leaf, other, passage)
        if leaf == other and self.index.filter is not None:
            found = keep_ascending(desk, found)
        if not desk.exact:
            for k in range(found):
                desk.pairs[kept] = desk.pairs[k]
                kept += self.wanted(pair_at(desk, k))
            found = kept
            measure_pairs(self.index, desk, found)
        # The order of offers settles ties: by the first leaf's point, then by the other's.
        if found > 1 and not self.band.directed and (swapped or not desk.exact):
            if not desk.exact:  # the filter lists its pairs in blocks
                self.order_by(not swapped, found)
            self.order_by(swapped, found)
        for k in range(found):
            pair = pair_at(desk, k)
            self.band.offer(self.weights.named(self.weights.link(
                pair.j if swapped else pair.i, pair.i if swapped else pair.j, pair.value[0]
            )))
        return 0

    cdef Py_ssize_t candidates(self, int rows, int columns, Passage passage) noexcept nogil:
        """Lists the pairs that rules 3 and 4 leave, and counts them."""
        cdef Desk* desk = self.desk
        cdef Summary a = self.hubs.summaries[rows], b = self.hubs.summaries[columns]
        cdef Sieve sieve = self.sieve(rows, columns, passage)
        cdef double height = self.hubs.raised(max(a.height, b.height))
        cdef double forth = a.scale * max(height, sieve.forth)
        cdef double back = b.scale * max(height, sieve.back)
        cdef double loosest = min(forth, back) if sieve.both else max(forth, back)
        choose(self.index, desk, &sieve, rows, columns, loosest)
        # A floor is often above a row's arcs in one direction, which only the band knows of.
        cdef bint floored = self.index.floors is not None
        cdef bint skewed = self.index.selects and height > SKEW * sieve.column_height
        if desk.tile.rows and (floored or skewed):
            self.bypass_hub(&sieve, rows, columns, floored)
            desk.tile.rows = kernels().search.sift_rows(
                &sieve, desk.bounds, self.index.size(rows), desk.chosen
            )
        if rows == columns and desk.tile.rows and not filters(self.index, desk):
            measure(self.index, desk, rows, self.index, rows)
            return kernels().search.sift_half(&sieve, &desk.tile, desk.pairs)
        cdef Py_ssize_t found = sift(self.index, desk, &sieve, rows, columns, loosest)
        if found <= CROWD * desk.tile.rows:
            return found
        self.bypass_hub(&sieve, rows, columns, True)
        return sift_again(self.index, desk, &sieve, rows, columns)

    cdef void bypass_hub(self, Sieve* sieve, int rows, int columns, bint by_band) noexcept nogil:
        """Rule 4, for the chosen rows. The others then pass the sieve no more often than before."""
        cdef Summary other = self.hubs.summaries[columns]
        cdef Py_ssize_t r
        cdef Passage passage
        cdef int row, name
        cdef double least_back = INFINITY
        for r in range(panels_for(self.index.size(rows)) * PANEL):
            self.outward[r] = self.inward[r] = 0
        for r in range(self.desk.tile.rows):
            row = self.desk.chosen[r]
            name = self.weights.name(self.index.nodes[rows].start + row)
            passage.forth = passage.back = self.hubs.forest.height(name, other.hub)
            # With a lower floor than the walk's, this could hide the arc that the walk still needs.
            if by_band and passage.forth > other.height:
                passage = self.band.passage(name, other.hub, max(other.height, self.floor))
            self.outward[row] = self.hubs.raised(passage.forth)
            self.inward[row] = self.hubs.raised(passage.back)
        sieve.rows.outward, sieve.rows.inward = &self.outward[0], &self.inward[0]
        sieve.forth = sieve.back = 0
        if self.index.metric.finish == ARC and rows != columns:  # the limits may have fallen
            for r in range(self.desk.tile.rows):
                least_back = min(least_back, self.inward[self.desk.chosen[r]])
            self.narrow_to_chords(sieve, rows, columns, least_back)

    cdef bint wanted(self, Pair pair) noexcept nogil:
        """Rule 5, for a pair of which only a lower bound is known."""
        cdef double least = max(pair.value[0], 0.0)
        return self.band.wants_link(self.weights.named(self.weights.link(pair.i, pair.j, least)))

    cdef void order_by(self, bint column, Py_ssize_t count) noexcept nogil:
        """Sorts the listed pairs by their column, or by their row, keeping ties in order."""
        cdef int starts[LARGEST_LEAF + 1]
        cdef int* pairs = self.desk.pairs
        cdef Py_ssize_t k, at, key, keys = self.desk.tile.columns if column else self.desk.tile.rows
        cdef int shift = 0 if column else 16
        cdef int pair
        if count <= FEW_PAIRS:
            for k in range(1, count):
                pair, at = pairs[k], k
                while at and pairs[at - 1] >> shift & 0xFFFF > pair >> shift & 0xFFFF:
                    pairs[at] = pairs[at - 1]
                    at -= 1
                pairs[at] = pair
            return
        memset(starts, 0, (keys + 1) * sizeof(int))
        for k in range(count):
            starts[(pairs[k] >> shift & 0xFFFF) + 1] += 1
        for key in range(keys):
            starts[key + 1] += starts[key]
        for k in range(count):
            key = pairs[k] >> shift & 0xFFFF
            self.spare[starts[key]] = pairs[k]
            starts[key] += 1
        memcpy(pairs, self.spare, count * sizeof(int))
