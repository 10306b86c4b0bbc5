"""The search for the k nearest neighbours of a leaf's points, exact or with a limited effort.

The leaf walks the tree, nearest box first. Each point has a shortlist, and a *limit* that a raw
distance must be below to enter it. A node, a row or a pair is skipped only if a lower bound reaches
the limit, and limits only fall, so the exact search misses nothing.
"""

from libc.math cimport INFINITY

from _fuzzyext.index.filter cimport LOWER
from _fuzzyext.index.index cimport Visit, next_visit, start_walk
from _fuzzyext.index.tiles cimport (
    Pair, choose, choose_all, estimate, measure, measure_pairs, pair_at, sift,
)
from _fuzzyext.pairs.shortlists cimport empty_lists, insert, limit_of, offer
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, SQUARES
from _fuzzyext.simd.search_kernels cimport (
    CODE_PANEL, MOST_RANKED, Limits, Ranked, Sieve, hidden, least_with, tag_of,
)

# How far a rough search goes, in mean distances to the last neighbour. Going on costs more than
# the band spends on what is missed.
cdef double REACH = 0.6
cdef double SMALL_REACH = 0.4  # with small leaves, whose band is cheaper
cdef double REACH_ACROSS = 1.01  # between labels: an island needs its link, tied or not

cdef enum:
    # A rough search looks at one leaf in SHARE, but in a small tree still at some 500 points. A
    # leaf that has met no other label in PATIENCE leaves is deep inside its own, and gives up.
    SHARE = 8
    LEAST_SMALL_TILES = 16
    LEAST_LARGE_TILES = 4
    PATIENCE = 4

cdef double ONES[LARGEST_LEAF]
cdef double ZEROS[LARGEST_LEAF]
cdef int lane
for lane in range(LARGEST_LEAF):
    ONES[lane], ZEROS[lane] = 1, 0


cdef void take_up(
    Index index, Seeker* seeker, int leaf, Shortlists lists, Effort effort
) noexcept nogil:
    """Readies the seeker of a leaf whose lists are begun."""
    cdef Py_ssize_t i, count = index.size(leaf)
    seeker.leaf, seeker.lists, seeker.effort, seeker.labels = leaf, lists, effort, NULL
    for i in range(count):
        seeker.limits[i] = limit_of(&lists, i)
    for i in range(count, LARGEST_LEAF):
        seeker.limits[i] = 0


cdef inline void consider(Seeker* seeker, Py_ssize_t point, double raw, int who) noexcept nogil:
    if raw < seeker.limits[point] and raw < hidden():
        offer(&seeker.lists, point, raw, who)
        seeker.limits[point] = min(seeker.limits[point], limit_of(&seeker.lists, point))


cdef void fill_tile(
    Index index, Desk* desk, const Seeker* seeker, int rows, int columns
) noexcept nogil:
    """With a value for every pair of a chosen row, and `hidden` for those that do not count."""
    cdef Py_ssize_t r
    if seeker.effort == ROUGH and index.filter is not None and not index.selects:
        index.filter.prepare(rows, columns, LOWER, &desk.bases)
        estimate(index, desk, rows, columns, LOWER, NULL)
    else:
        measure(index, desk, rows, index, columns)
    if seeker.labels:
        kernels().search.hide_alike(&desk.tile, seeker.labels)
    elif rows == columns:
        for r in range(desk.tile.rows):
            desk.tile.values[r * desk.tile.stride + desk.chosen[r]] = hidden()


cdef void open_lists(Index index, Desk* desk, Seeker* seeker, int other) noexcept nogil:
    """Writes the seeker's lists and limits anew, from the points of one leaf.

    With no limits yet nearly every pair would be an insertion, so a kernel ranks them first. It
    goes by their leading bits, and the offers put right what that gets wrong.
    """
    cdef Shortlists lists = seeker.lists
    cdef Ranked ranked
    cdef Py_ssize_t i, place, r, count = index.size(seeker.leaf), stride = desk.tile.stride
    cdef Py_ssize_t taken = min(lists.k, MOST_RANKED - 1, index.size(other))
    cdef int start = index.nodes[other].start
    cdef bint exact = seeker.effort == EXACT
    cdef double* value
    choose_all(index, desk, other)
    fill_tile(index, desk, seeker, other, seeker.leaf)
    empty_lists(&lists, count)
    for i in range(count):
        if i % PANEL == 0:
            kernels().search.rank(&desk.tile, i, taken + exact, &ranked)
        for place in range(taken):
            if ranked.keys[place][i % PANEL] >= hidden():
                break
            r = tag_of(ranked.keys[place][i % PANEL])
            value = desk.tile.values + r * stride + i
            insert(&lists, i, place, value[0], <int>(start + r))
            value[0] = hidden()
        seeker.limits[i] = limit_of(&lists, i)
        if exact and least_with(ranked.keys[taken][i % PANEL]) < seeker.limits[i]:
            for r in range(desk.tile.rows):
                consider(seeker, i, desk.tile.values[r * stride + i], <int>(start + r))
    for i in range(count, min(count + CODE_PANEL, LARGEST_LEAF)):
        seeker.limits[i] = 0


cdef bint has_vague_bounds(const Desk* desk, Py_ssize_t count) noexcept nogil:
    """Whether a listed pair may be many times farther apart than its bound.

    A point that is far from its anchor would else pass for the nearest to every small cluster.
    """
    cdef Py_ssize_t k
    cdef Pair pair
    for k in range(count):
        pair = pair_at(desk, k)
        if pair.value[0] < (
            desk.bases.rows.slack[pair.i - desk.tile.first_row]
            + desk.bases.columns.slack[pair.j - desk.tile.first_column]
        ):
            return True
    return False


cdef bint compare(
    Index index, Desk* desk, Seeker* seeker, int other, Seeker* mutual, double radius
) noexcept nogil:
    """Offers the seeker another leaf's points, and its own to `mutual`, that leaf's seeker, if any.

    Points that are at least `radius` from that leaf are left out. False if all are.
    """
    cdef int leaf = seeker.leaf
    cdef Sieve sieve = Sieve(
        Limits(&ONES[0], &seeker.limits[0], &ZEROS[0]), Limits(&ONES[0], &ZEROS[0], &ZEROS[0]),
        0, radius, True, 1, 0,
    )
    cdef Py_ssize_t k, found
    cdef Pair pair
    if mutual:
        choose_all(index, desk, leaf)
        sieve.columns.outward = &mutual.limits[0]
    else:
        choose(index, desk, &sieve, leaf, other, radius)
    if not desk.tile.rows:
        return False
    sieve.back, sieve.both = 0, False  # from here a pair need only be below a limit of its own
    if seeker.labels:
        fill_tile(index, desk, seeker, leaf, other)
        found = kernels().search.sift(&sieve, &desk.tile, desk.pairs)
    else:
        found = sift(index, desk, &sieve, leaf, other, radius)
    if found and not desk.exact and (
        seeker.effort == EXACT or (not seeker.labels and has_vague_bounds(desk, found))
    ):
        measure_pairs(index, desk, found)
    for k in range(found):
        pair = pair_at(desk, k)
        consider(seeker, pair.i - desk.tile.first_row, pair.value[0], pair.j)
        if mutual:
            consider(mutual, pair.j - desk.tile.first_column, pair.value[0], pair.i)
    return True


cdef double radius_of(Index index, const Seeker* seeker) noexcept nogil:
    """The raw distance up to which the walk goes on."""
    cdef const double* labels = seeker.labels
    cdef Py_ssize_t i, seen = 0, count = index.size(seeker.leaf)
    cdef double total = 0, reach = REACH if index.large_leaves else SMALL_REACH
    cdef bint counts
    if seeker.effort == EXACT:
        for i in range(count):
            total = max(total, seeker.limits[i])
        return total
    if index.metric.fold == SQUARES:
        reach *= reach
    if labels:
        labels += index.nodes[seeker.leaf].start
        reach = REACH_ACROSS
    for i in range(count):
        counts = seeker.limits[i] < hidden() and (not labels or labels[i] >= 0)
        total += seeker.limits[i] if counts else 0
        seen += counts
    return reach * total / seen if seen else INFINITY


cdef int find_neighbours(
    Index index, int leaf, Shortlists lists, Effort effort, const double* labels, int worker
) except -1 nogil:
    cdef Desk* desk = index.desks[worker]
    cdef Py_ssize_t tiles = 0, most_tiles = max(
        index.tree.leaf_count // SHARE,
        LEAST_LARGE_TILES if index.large_leaves else LEAST_SMALL_TILES,
    )
    cdef double radius = INFINITY
    cdef Seeker seeker
    cdef Visit visit
    seeker.leaf, seeker.lists, seeker.effort, seeker.labels = leaf, lists, effort, labels
    if index.border:
        start_walk(desk, index.partner(leaf), 0)
    else:
        index.descend_to(desk, leaf, False)
    while desk.depth:
        visit = next_visit(desk)
        if visit.bound >= radius:
            continue
        if index.nodes[visit.node].right:
            index.descend(desk, leaf, visit.node, False)
            continue
        if not tiles:
            open_lists(index, desk, &seeker, visit.node)
        elif not compare(index, desk, &seeker, visit.node, NULL, radius):
            continue
        tiles += 1
        if tiles < 4 or tiles % 4 == 0:  # it soon stops falling fast
            radius = radius_of(index, &seeker)
        if effort == ROUGH and tiles >= (most_tiles if radius < INFINITY else PATIENCE):
            break
        if tiles % 16 == 0 or index.dear_tiles:
            index.team.check(worker)
    return 0
