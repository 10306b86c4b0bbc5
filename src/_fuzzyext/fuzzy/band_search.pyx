"""The exact pass: every pair of points that a forest does not make redundant.

An arc from i to j is *redundant* if other arcs, none of them heavier, lead from i to j: leaving it
out then changes no class at any weight. The search rests on five rules.

1. Paths join. The forest leads both ways between two points from their *height* on. The *passage*
   from a to b is a weight from which the forest and the band so far lead from a to b; it is never
   above their height. So for any points a and b, the arc from i to j is redundant if it weighs
   at least max(height(i, a), passage(a, b), height(b, j)).
2. Nodes. Each node of the tree has a height from which all of its points share a class. For a and
   b, take the points that name those classes. No arc from the first node weighs less than the
   distance between the boxes over that node's greatest divisor, so if this reaches both heights
   and the passage, all of those arcs are redundant.
3. Points. Each node also has a *hub*, one of its points. A sieve applies rule 1 to each pair of
   two leaves, with their hubs for a and b. It may be given bounds that err on the safe side: a
   lower one for the distance, or a whole node's height and divisor for those of its points.
4. Where the way through the first leaf's hub is a detour, i itself is taken for a.
5. The band takes the pairs that are left, and keeps the lightest arc between each two classes.

A pair is skipped when both of its arcs are redundant; or either, if the pairing is reciprocal,
since its link then has the heavier one's weight. Every pair is in two leaves, and one of the two
walks the tree to the other: see `falls_to`. Nothing is skipped on the strength of an arc that is
then lost: the band drops an arc only for a lighter one that leads the same way.

Ties do not depend on threads. Order tied links with the forest's first, and the rest as one thread
would meet them. Each worker takes its turns in that order, so it skips a link only for links that
precede it, and the result lists what was found in that order too. So for two-way links, Kruskal's
algorithm finds the one lightest tree of that order, however the turns were shared out.
"""

cimport cython
from libc.stdint cimport int64_t

from _fuzzyext.fuzzy.band_tiles cimport Comparer
from _fuzzyext.fuzzy.hubs cimport Hubs, Summary
from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.band cimport Passage
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport RECIPROCAL, Links
from _fuzzyext.index.index cimport Index, Visit, next_visit, start_walk
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, atomic_add, atomic_read, scattering_stride
from _fuzzyext.simd.arc cimport arc_stretch
from _fuzzyext.simd.metric cimport ARC, finished

# A limit has a margin, so it cannot rule out a tie. From this share of it on, weights decide.
cdef double NEAR_TIE = 0.999

# A leaf is *much wider* than another from this ratio on, which neighbours in one cloud seldom have.
cdef double MUCH = 16

cdef enum:
    TILES_PER_CHECK = 16  # for Ctrl-C, unless they are dear: a look at the clock then costs little

# The worker that took a turn, and the range of its band's links that the turn added.
ctypedef struct Turn:
    int worker
    Py_ssize_t start, stop


cdef inline bint much_wider(const Summary* leaf, const Summary* node) noexcept nogil:
    """Than some leaf of the node."""
    return leaf.width > MUCH * node.narrowest


cdef inline bint falls_to(const Summary* leaf, const Summary* node) noexcept nogil:
    """Whether the leaf is the one to walk to some leaf of the node.

    Of two leaves the earlier walks, unless one is much wider. That one can rule out a whole small
    cluster point by point, whereas each leaf of the cluster would have to visit it.
    """
    if node < leaf:  # summaries lie in the order of their nodes
        return much_wider(leaf, node)
    return not node.narrowest > MUCH * leaf.width


@cython.final
cdef class Searching(Job):
    cdef Index index
    cdef Hubs hubs
    cdef void** comparers  # each worker's
    cdef Turn* turns
    cdef Py_ssize_t stride
    cdef int64_t next_turn
    cdef int64_t room  # for more links; no turn is begun without it

    cdef int run(self, Py_ssize_t _, int worker) except -1 nogil:
        """Draws its own turn, so that the turns which are taken leave no gap."""
        if atomic_read(&self.room) <= 0:
            return 0
        cdef Py_ssize_t number, turn = atomic_add(&self.next_turn, 1)
        # Tasks go in scattered order: in spatial order each might improve on the one before.
        cdef Py_ssize_t task = turn * self.stride % self.index.tasks()
        cdef Py_ssize_t start = (<Comparer>self.comparers[worker]).band.taken.count
        for number in range(self.index.first_leaf(task), self.index.first_leaf(task + 1)):
            self.walk(<Comparer>self.comparers[worker], self.index.tree.leaves[number], worker)
        (<Comparer>self.comparers[worker]).band.flush()
        self.turns[turn] = Turn(worker, start, (<Comparer>self.comparers[worker]).band.taken.count)
        atomic_add(&self.room, start - self.turns[turn].stop)
        return 0

    cdef int walk(self, Comparer comparer, int leaf, int worker) except -1 nogil:
        """Compares the leaf with itself and with the leaves that fall to it, nearest first."""
        cdef const Summary* own = self.hubs.summaries + leaf
        cdef const Summary* other
        cdef Py_ssize_t tiles = 0
        cdef Visit visit
        if self.index.border:
            start_walk(comparer.desk, self.index.partner(leaf), 0)
        else:
            self.index.descend_to(comparer.desk, leaf, not much_wider(own, self.hubs.summaries))
        while comparer.desk.depth:
            visit = next_visit(comparer.desk)
            other = self.hubs.summaries + visit.node
            if not falls_to(own, other) or self.skips(comparer, visit.bound, own, other):
                continue
            if not self.index.nodes[visit.node].right:
                comparer.compare(leaf, visit.node, self.lightest(visit.bound, own, other))
                tiles += 1
                if tiles % TILES_PER_CHECK == 0 or self.index.dear_tiles:
                    self.index.team.check(worker)
            elif not (much_wider(own, other) and own.width > other.width) or (
                comparer.has_rows_for(leaf, visit.node, self.lightest(visit.bound, own, other))
            ):
                self.index.descend(comparer.desk, leaf, visit.node, False)
        return 0

    cdef inline double lightest(
        self, double bound, const Summary* a, const Summary* b
    ) noexcept nogil:
        """No arc between two nodes weighs less, if their raw distances are at least `bound`."""
        return finished(&self.index.metric, bound) / max(a.divisor, b.divisor)

    cdef inline int skips(
        self, Comparer comparer, double bound, const Summary* a, const Summary* b
    ) except -1 nogil:
        """Rule 2, with the cheapest test first."""
        if not self.redundant(bound, a, b, Passage(0, 0)):
            return False  # no passage could do it
        if self.hubs.forest.height(a.whole, b.whole) <= max(a.height, b.height):
            return True  # the passage is no higher than the heights
        comparer.band.flush()
        return self.redundant(
            bound, a, b, comparer.band.passage(a.whole, b.whole, self.lightest(bound, a, b))
        )

    cdef inline bint redundant(
        self, double bound, const Summary* a, const Summary* b, Passage passage
    ) noexcept nogil:
        cdef double height = max(a.height, b.height)
        cdef bint forth = self.no_lighter(bound, a, max(height, passage.forth))
        cdef bint back = self.no_lighter(bound, b, max(height, passage.back))
        return forth | back if self.hubs.weights.pairing == RECIPROCAL else forth & back

    cdef inline bint no_lighter(
        self, double bound, const Summary* tails, double weight
    ) noexcept nogil:
        """Whether each arc from that node, at a raw distance of at least `bound`, is this heavy."""
        cdef double limit = tails.scale * self.hubs.raised(weight)
        cdef double reach = bound
        if self.index.metric.finish == ARC:  # the limit takes a chord for its arc: too wide
            reach *= arc_stretch(bound, self.index.metric.radius)
        if (bound < limit) & (reach >= NEAR_TIE * limit):
            return finished(&self.index.metric, bound) / tails.divisor >= weight
        return bound >= limit


def search_band(
    Index index, Weights weights, Forest forest, Py_ssize_t turn, Py_ssize_t room, known=None
):
    """Searches from this turn on, at first 0, until about `room` links are found.

    Returns them, and the next turn, or None after the last. `known` is a band of links that the
    caller holds, on the same forest.
    """
    cdef Arena arena = Arena()
    cdef Searching job = Searching()
    cdef Links links = Links()
    cdef Comparer comparer
    cdef Py_ssize_t k, tasks = index.tasks()
    index.team.done = 0
    job.index, job.hubs = index, Hubs(index, weights, forest)
    job.next_turn, job.room, job.stride = turn, room, scattering_stride(tasks)
    job.turns = <Turn*>arena.take(tasks, sizeof(Turn))
    job.comparers = <void**>arena.take(index.team.size, sizeof(void*))
    cdef list comparers = [Comparer(job.hubs, worker, known) for worker in range(index.team.size)]
    for k in range(index.team.size):
        job.comparers[k] = <void*>comparers[k]
    index.team.map(job, tasks - turn, 1.0)
    job.hubs.arena = None  # so that the result can have its memory
    for comparer in comparers:
        comparer.band.close()
    links.reserve(room - job.room)
    for k in range(turn, job.next_turn):
        comparer = comparers[job.turns[k].worker]
        comparer.band.export(links, job.turns[k].start, job.turns[k].stop)
    return links, job.next_turn if job.next_turn < tasks else None
