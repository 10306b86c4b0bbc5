"""The exact pass: every pair of points that a forest does not make redundant.

Each node of the kd-tree has a *hub*, one of its points. Point i reaches its hub from the weight
outward[i] on, the hub reaches another node's hub from `forth` on, and that hub reaches point j
from inward[j] on. So the arc from i to j is redundant unless it is lighter than one of the three,
which limits the distance d(i, j), pair by pair and node by node.
"""

cimport cython
from libc.stdint cimport int64_t

from _fuzzyext.fuzzy.hubs cimport Hubs, Summary
from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.band cimport Band
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport MUTUAL, RECIPROCAL, Link, Links
from _fuzzyext.index.index cimport Desk, Index, Visit, next_visit, start_walk
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.tiles cimport Pair, choose, measure_pairs, pair_at, sift, sift_again
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, atomic_add, atomic_read, scattering_stride
from _fuzzyext.simd.arc cimport arc_stretch
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport ARC, PANEL, finished, panels_for
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF, Sieve

cdef double NEAR_TIE = 1 - 1e-11

cdef enum:
    SKEW = 8  # between two leaves' levels, from which a hub is taken for a detour
    CROWD = 12  # pairs for each row, from which tighter limits are worth finding

# The levels from which one point reaches another, and the other reaches it.
ctypedef struct Passage:
    double forth, back

ctypedef struct OwnLevels:
    double outward[LARGEST_LEAF]
    double inward[LARGEST_LEAF]


@cython.final
cdef class Searching(Job):
    cdef Index index
    cdef Weights weights
    cdef Hubs hubs
    cdef void** bands  # each worker's Band
    cdef unsigned char[::1] searched  # by leaf
    cdef Py_ssize_t stride
    cdef int64_t room  # for more arcs; no leaf is begun without it

    cdef int run(self, Py_ssize_t turn, int worker) except -1 nogil:
        # Tasks go in scattered order: in spatial order each might improve on the one before.
        cdef Py_ssize_t number, before
        cdef Py_ssize_t task = turn * self.stride % self.index.tasks()
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            if not self.searched[number] and atomic_read(&self.room) > 0:
                before = (<Band>self.bands[worker]).count
                self.search(self.index.tree.leaves[number], <Band>self.bands[worker], worker)
                self.searched[number] = True
                if (<Band>self.bands[worker]).count > before:
                    atomic_add(&self.room, before - (<Band>self.bands[worker]).count)
        return 0

    cdef inline double limit(self, Summary a, Summary b, Passage passage) noexcept nogil:
        cdef double level = max(a.level, b.level)
        cdef double forth = a.scale * max(level, passage.forth)
        cdef double back = b.scale * max(level, passage.back)
        return min(forth, back) if self.weights.pairing == RECIPROCAL else max(forth, back)

    cdef inline bint rules_out(
        self, double bound, Summary a, Summary b, Passage passage
    ) noexcept nogil:
        """Whether all pairs are redundant. A limit has some slack, so weights decide near ties."""
        cdef double limit = self.limit(a, b, passage)
        cdef double reach = bound
        if self.index.metric.finish == ARC:  # limits take a chord for its arc, so they are too wide
            reach *= arc_stretch(bound, self.index.metric.radius)
        if bound >= limit or reach <= NEAR_TIE * limit:
            return bound >= limit
        cdef double level = max(a.level, b.level), distance = finished(&self.index.metric, bound)
        cdef bint forth = self.hubs.level(distance / a.divisor) >= max(level, passage.forth)
        cdef bint back = self.hubs.level(distance / b.divisor) >= max(level, passage.back)
        return forth or back if self.weights.pairing == RECIPROCAL else forth and back

    cdef inline Passage passage(self, Band band, int a, int b) noexcept nogil:
        """With all that the band has found so far."""
        cdef double forth = self.hubs.level(band.reach(a, b))
        return Passage(forth, self.hubs.level(band.reach(b, a)) if band.directed else forth)

    cdef int search(self, int leaf, Band band, int worker) except -1 nogil:
        """Compares the leaf with itself and with the leaves after it."""
        cdef Desk* desk = self.index.desks[worker]
        cdef Summary other, own = self.hubs.summaries[leaf]
        cdef Py_ssize_t found, tiles = 0
        cdef Passage passage, shared = Passage(0, 0)
        cdef Node node, sharing = Node(0, 0, 0)  # a distant node: one passage serves all of it
        cdef double level
        cdef bint distant
        cdef Visit visit
        if self.index.border:
            start_walk(desk, self.index.partner(leaf), 0)
        else:
            self.index.descend_to(desk, leaf, True)
        while desk.depth:
            visit = next_visit(desk)
            if visit.node < leaf:
                continue
            other, node = self.hubs.summaries[visit.node], self.index.nodes[visit.node]
            # Between nodes, unlike points, a passage makes no difference up to their levels.
            level, passage = max(own.level, other.level), Passage(0, 0)
            distant = sharing.start <= node.start and node.stop <= sharing.stop
            if distant:
                passage = shared
            elif self.hubs.level(band.forest.height(own.whole, other.whole)) > level:
                distant, passage = True, self.passage(band, own.hub, other.hub)
                # An arc below the node's level could be a shorter way to a part of it.
                if visit.bound >= max(own.scale, other.scale) * other.level:
                    sharing, shared = node, passage
            if self.rules_out(visit.bound, own, other, passage):
                continue
            if node.right:
                self.index.descend(desk, leaf, visit.node, False)
                continue
            if not distant and self.index.large_leaves:
                passage = self.passage(band, own.hub, other.hub)
            elif not distant:
                passage.forth = self.hubs.level(band.forest.height(own.hub, other.hub))
                passage.back = passage.forth
            # Rows are chosen one by one, so they come from the leaf whose levels vary more.
            if own.level >= other.level:
                found = self.compare(desk, leaf, visit.node, passage, band)
            else:
                passage = Passage(passage.back, passage.forth)
                found = self.compare(desk, visit.node, leaf, passage, band)
            if found and (sharing.stop or self.index.large_leaves):
                band.flush()
                sharing.stop = 0
            tiles += 1
            if tiles % 16 == 0 or self.index.dear_tiles:
                self.index.team.check(worker)
        return band.flush()

    cdef Py_ssize_t candidates(
        self, Desk* desk, int rows, int columns, Passage passage, Band band
    ) noexcept nogil:
        cdef Summary summary = self.hubs.summaries[columns]
        cdef Sieve sieve = Sieve(
            self.hubs.limits(rows), self.hubs.limits(columns), passage.forth, passage.back,
            self.weights.pairing == RECIPROCAL, summary.scale, summary.level,
        )
        cdef double limit = self.limit(self.hubs.summaries[rows], summary, passage)
        cdef Py_ssize_t found
        cdef OwnLevels own
        choose(self.index, desk, &sieve, rows, columns, limit)
        if desk.tile.rows and self.index.selects:
            if self.hubs.summaries[rows].level > SKEW * summary.level:
                self.bypass_hub(desk, &sieve, rows, summary, None, &own)
                desk.tile.rows = kernels().search.sift_rows(
                    &sieve, desk.bounds, self.index.size(rows), desk.chosen
                )
        found = sift(self.index, desk, &sieve, rows, columns, limit)
        if found <= CROWD * desk.tile.rows or (rows == columns and desk.exact):
            return found
        self.bypass_hub(desk, &sieve, rows, summary, band, &own)
        return sift_again(self.index, desk, &sieve, rows, columns)

    cdef void bypass_hub(
        self, Desk* desk, Sieve* sieve, int rows, Summary other, Band band, OwnLevels* own
    ) noexcept nogil:
        """Where the way through the rows' hub is a detour: each chosen row's own passage.

        It goes through the forest and, if one is given, the band.
        """
        cdef Py_ssize_t r
        cdef Passage passage
        cdef int name, start = self.index.nodes[rows].start
        for r in range(panels_for(self.index.size(rows)) * PANEL):
            own.outward[r] = own.inward[r] = 0
        for r in range(desk.tile.rows):
            name = self.weights.name(start + desk.chosen[r])
            passage.forth = passage.back = self.hubs.level(self.hubs.forest.height(name, other.hub))
            if band is not None and passage.forth > other.level:
                passage = self.passage(band, name, other.hub)
            own.outward[desk.chosen[r]], own.inward[desk.chosen[r]] = passage.forth, passage.back
        sieve.rows.outward, sieve.rows.inward = &own.outward[0], &own.inward[0]
        sieve.forth = sieve.back = 0

    cdef Py_ssize_t compare(
        self, Desk* desk, int rows, int columns, Passage passage, Band band
    ) except -1 nogil:
        """Offers the band the pairs that may matter, and counts them."""
        cdef Py_ssize_t k, kept = 0, found = self.candidates(desk, rows, columns, passage, band)
        cdef Pair pair
        if rows == columns or not desk.exact:
            for k in range(found):
                pair = pair_at(desk, k)
                desk.pairs[kept] = desk.pairs[k]
                kept += (pair.i < pair.j or rows != columns) and (
                    desk.exact or self.wanted(pair, band)
                )
            found = kept
        if not desk.exact:
            measure_pairs(self.index, desk, found)
        for k in range(found):
            pair = pair_at(desk, k)
            band.offer(self.weights.named(self.weights.link(pair.i, pair.j, pair.value[0])))
        return found

    cdef bint wanted(self, Pair pair, Band band) noexcept nogil:
        """Whether a pair could matter, if its distance were its lower bound."""
        cdef double least = max(pair.value[0], 0.0)
        cdef Link link = self.weights.named(self.weights.link(pair.i, pair.j, least))
        return band.wants(link.tail, link.head, link.early) or (
            band.directed and band.wants(link.head, link.tail, link.weight)
        )


def search_band(
    Index index, Weights weights, Forest forest, searched, Py_ssize_t room, bint serial=False
):
    """Searches from the leaves that are not yet `searched`, until about `room` arcs are found.

    `searched` is None at first. Returns the links, and `searched` again, or None once all are.
    """
    cdef Arena arena = Arena()
    cdef Searching job = Searching()
    cdef Links links = Links()
    cdef int worker, workers = index.team.size
    cdef list bands = [Band(forest, weights.pairing == MUTUAL) for _ in range(workers)]
    if searched is None:
        searched = bytearray(index.tree.leaf_count)
    index.team.done = 0
    job.index, job.weights, job.hubs = index, weights, Hubs(index, weights, forest)
    job.searched, job.room, job.stride = searched, room, scattering_stride(index.tasks())
    job.bands = <void**>arena.take(workers, sizeof(void*))
    for worker in range(workers):
        job.bands[worker] = <void*>bands[worker]
    index.team.size = 1 if serial else workers
    index.team.map(job, index.tasks(), 1.0)
    index.team.size = workers
    job.hubs = None
    links.reserve(sum([(<Band>band).count for band in bands]))
    while bands:
        (<Band>bands.pop()).export(links)
    return links, searched if 0 in searched else None
