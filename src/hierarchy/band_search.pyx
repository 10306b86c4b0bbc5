"""The exact pass: every pair of points that a forest does not make redundant.

Each node of the kd-tree has a *hub*, one of its points. Point i reaches its hub from the weight
outward[i] on, the hub reaches another node's hub from `forth` on, and that hub reaches point j
from inward[j] on. So the arc from i to j is redundant unless it is lighter than one of the three,
which limits the distance d(i, j), pair by pair and node by node.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from fuzzyext._core.band cimport Band
from fuzzyext._core.forest cimport Forest
from fuzzyext._core.index cimport Desk, Index, Pair, Visit, next_visit, pair_at, start_walk
from fuzzyext._core.kdtree cimport Node
from fuzzyext._core.links cimport MUTUAL, RECIPROCAL, Link, Links
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.metric cimport HALF, MEAN, ROOT
from fuzzyext._core.search_kernels cimport CODE_PANEL, LARGEST_LEAF, Limits, Sieve
from fuzzyext._core.threads cimport Job, atomic_add, atomic_read
from fuzzyext._core.weights cimport Weights

cdef double SLACK = 1 + 1e-12  # covers the roundings between a weight and a raw distance

cdef enum:
    HUB_CANDIDATES = 4
    CROWD = 12  # pairs for each row, from which tighter limits are worth finding

# Levels and scales are kept so that their product is a raw distance: squared, under a root.
ctypedef struct Summary:
    int hub
    double level  # from which all of the node's points share a class
    double scale  # the greatest

# The levels from which one point reaches another, and the other reaches it.
ctypedef struct Passage:
    double forth, back


cdef class Surveying(Job):
    """Fills in the hubs, levels and scales for a forest."""

    cdef Arena arena
    cdef Index index
    cdef Weights weights
    cdef Forest forest
    cdef Summary* summaries
    cdef double* scale
    cdef double* inward

    def __init__(self, Index index, Weights weights, Forest forest):
        cdef Py_ssize_t k, node, count = index.tree.count
        cdef Summary left, right
        self.arena, self.index, self.weights, self.forest = Arena(), index, weights, forest
        self.summaries = <Summary*>self.arena.take(index.tree.node_count, sizeof(Summary))
        self.scale = <double*>self.arena.take(count + CODE_PANEL, sizeof(double))
        self.inward = <double*>self.arena.take(count + CODE_PANEL, sizeof(double))
        for k in range(count, count + CODE_PANEL):
            self.scale[k] = self.inward[k] = 0
        index.builders.map(self, index.tasks())
        for node in range(index.tree.node_count - 1, -1, -1):
            if index.nodes[node].right:
                left, right = self.summaries[node + 1], self.summaries[index.nodes[node].right]
                self.summaries[node] = Summary(
                    left.hub if left.level <= right.level else right.hub,
                    max(left.level, right.level, self.level(forest.height(left.hub, right.hub))),
                    max(left.scale, right.scale),
                )

    @cython.final
    cdef inline double level(self, double weight) noexcept nogil:
        return weight * weight if self.index.metric.finish == ROOT else weight

    @cython.final
    cdef inline Limits limits(self, int leaf) noexcept nogil:
        cdef int start = self.index.nodes[leaf].start
        return Limits(self.scale + start, self.inward + start, self.inward + start)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, group = self.index.group
        cdef double unit = SLACK
        cdef Summary summary
        cdef Node node
        cdef int i
        if self.index.metric.finish == HALF:
            unit *= 2
        elif self.index.metric.finish == MEAN:
            unit *= self.index.metric.features
        for number in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
            node = self.index.nodes[self.index.tree.leaves[number]]
            summary = Summary(self.choose_hub(node), 0, 0)
            for i in range(node.start, node.stop):
                self.scale[i] = self.level(self.weights.divisors[i]) * unit
                self.inward[i] = self.level(self.forest.height(self.weights.name(i), summary.hub))
                summary.level = max(summary.level, self.inward[i])
                summary.scale = max(summary.scale, self.scale[i])
            self.summaries[self.index.tree.leaves[number]] = summary
        return 0

    @cython.final
    cdef int choose_hub(self, Node node) noexcept nogil:
        """Of a few points, the one that joins the others soonest."""
        cdef int candidates[HUB_CANDIDATES]
        cdef double totals[HUB_CANDIDATES]
        cdef double height
        cdef int a, b, best = 0
        for a in range(HUB_CANDIDATES):
            candidates[a] = self.weights.name(node.start + a * (node.stop - node.start) // HUB_CANDIDATES)
            totals[a] = 0
            for b in range(a):
                height = self.forest.height(candidates[a], candidates[b])
                totals[a] += height
                totals[b] += height
        for a in range(HUB_CANDIDATES):
            if totals[a] < totals[best]:
                best = a
        return candidates[best]


@cython.final
cdef class Searching(Job):
    cdef Index index
    cdef Weights weights
    cdef Surveying survey
    cdef void** bands  # each worker's Band
    cdef unsigned char[::1] searched  # by leaf
    cdef Py_ssize_t stride
    cdef int64_t room  # for more arcs; no leaf is begun without it

    cdef int run(self, Py_ssize_t turn, int worker) except -1 nogil:
        # Tasks go in scattered order: in spatial order each might improve on the one before.
        cdef Py_ssize_t number, before, group = self.index.group
        cdef Py_ssize_t task = turn * self.stride % self.index.tasks()
        for number in range(task * group, min((task + 1) * group, self.index.tree.leaf_count)):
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
        return min(forth, back) if self.weights.rule == RECIPROCAL else max(forth, back)

    cdef inline Passage passage(self, Band band, int a, int b) noexcept nogil:
        """With all that the band has found so far."""
        cdef double forth = self.survey.level(band.reach(a, b))
        return Passage(forth, self.survey.level(band.reach(b, a)) if band.directed else forth)

    cdef int search(self, int leaf, Band band, int worker) except -1 nogil:
        """Compares the leaf with itself and with the leaves after it."""
        cdef Desk* desk = self.index.desks[worker]
        cdef Summary other, own = self.survey.summaries[leaf]
        cdef Py_ssize_t found, tiles = 0
        cdef Passage passage, shared = Passage(0, 0)
        cdef Node node, sharing = Node(0, 0, 0)  # a distant node: one passage serves all of it
        cdef Visit visit
        if self.index.border:
            start_walk(desk, self.index.partner(leaf), 0)
        else:
            self.index.descend_to(desk, leaf, True)
        while desk.depth:
            visit = next_visit(desk)
            if visit.node < leaf:
                continue
            other, node = self.survey.summaries[visit.node], self.index.nodes[visit.node]
            if sharing.start <= node.start and node.stop <= sharing.stop:
                passage = shared
            elif node.right and visit.bound < self.limit(own, other, Passage(0, 0)):
                passage = Passage(INFINITY, INFINITY)
            else:
                passage.forth = self.survey.level(band.forest.height(own.hub, other.hub))
                passage.back = passage.forth
                if visit.bound >= self.limit(own, other, passage):
                    continue
                if passage.forth > max(own.level, other.level) or self.index.group == 1:
                    passage = self.passage(band, own.hub, other.hub)
                    if min(passage.forth, passage.back) > other.level:
                        sharing, shared = node, passage
            if visit.bound >= self.limit(own, other, passage):
                continue
            if node.right:
                self.index.descend(desk, leaf, visit.node, False)
                continue
            # Rows are chosen one by one, so they come from the leaf whose levels vary more.
            if own.level >= other.level:
                found = self.compare(desk, leaf, visit.node, passage, band)
            else:
                found = self.compare(desk, visit.node, leaf, Passage(passage.back, passage.forth), band)
            if found and (sharing.stop or self.index.group == 1):
                band.flush()
                sharing.stop = 0
            tiles += 1
            if tiles % 16 == 0 or self.index.group == 1:
                self.index.team.check(worker)
        return band.flush()

    cdef Py_ssize_t sift(
        self, Desk* desk, int rows, int columns, Passage passage, Band band
    ) noexcept nogil:
        cdef Summary summary = self.survey.summaries[columns]
        cdef Sieve sieve = Sieve(
            self.survey.limits(rows), self.survey.limits(columns), passage.forth, passage.back,
            self.weights.rule == RECIPROCAL, summary.scale, summary.level,
        )
        cdef double limit = self.limit(self.survey.summaries[rows], summary, passage)
        cdef Py_ssize_t r, found = self.index.sift(desk, &sieve, rows, columns, limit)
        if found <= CROWD * desk.tile.rows or (rows == columns and desk.exact):
            return found
        # The way through the rows' hub is a detour: find each row's own passage.
        cdef double outward[LARGEST_LEAF]
        cdef double inward[LARGEST_LEAF]
        cdef int at
        for r in range(desk.tile.rows):
            at = desk.chosen[r]
            passage = self.passage(band, self.weights.name(desk.tile.first_row + at), summary.hub)
            outward[at], inward[at] = passage.forth, passage.back
        sieve.rows.outward, sieve.rows.inward, sieve.forth, sieve.back = outward, inward, 0, 0
        return self.index.sift_again(desk, &sieve, rows, columns)

    cdef Py_ssize_t compare(
        self, Desk* desk, int rows, int columns, Passage passage, Band band
    ) except -1 nogil:
        """Offers the band the pairs that may matter, and counts them."""
        cdef Py_ssize_t k, kept = 0, found = self.sift(desk, rows, columns, passage, band)
        cdef Pair pair
        if rows == columns or not desk.exact:
            for k in range(found):
                pair = pair_at(desk, k)
                desk.pairs[kept] = desk.pairs[k]
                kept += (pair.i < pair.j or rows != columns) and (desk.exact or self.wanted(pair, band))
            found = kept
        if not desk.exact:
            self.index.measure_pairs(desk, found)
        for k in range(found):
            pair = pair_at(desk, k)
            band.offer(self.weights.named(self.weights.link(pair.i, pair.j, pair.value[0])))
        return found

    cdef bint wanted(self, Pair pair, Band band) noexcept nogil:
        """Whether a pair could matter, if its distance were its lower bound."""
        cdef Link link = self.weights.named(self.weights.link(pair.i, pair.j, max(pair.value[0], 0.0)))
        return band.wants(link.tail, link.head, link.early) or (
            band.directed and band.wants(link.head, link.tail, link.weight)
        )


cdef Py_ssize_t scattering_stride(Py_ssize_t count) noexcept:
    """A step near the golden section of `count` that visits every remainder."""
    cdef Py_ssize_t a = 0, b, stride = <Py_ssize_t>(0.618 * count)
    while a != 1:
        stride += 1
        a, b = stride, count
        while b:
            a, b = b, a % b
    return stride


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
    cdef list bands = [Band(forest, weights.rule == MUTUAL) for worker in range(workers)]
    if searched is None:
        searched = bytearray(index.tree.leaf_count)
    index.team.done = 0
    job.index, job.weights, job.survey = index, weights, Surveying(index, weights, forest)
    job.searched, job.room, job.stride = searched, room, scattering_stride(index.tasks())
    job.bands = <void**>arena.take(workers, sizeof(void*))
    for worker in range(workers):
        job.bands[worker] = <void*>bands[worker]
    index.team.size = 1 if serial else workers
    index.team.map(job, index.tasks(), 1.0)
    index.team.size = workers
    while bands:
        (<Band>bands.pop()).export(links)
    return links, searched if 0 in searched else None
