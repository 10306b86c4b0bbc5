"""Cheap links that connect all points, and hold most of the lightest spanning tree.

They only have to be real links: the band pass finds whatever they miss.
"""

cimport cython
from libc.stdint cimport uint64_t

from fuzzyext._core.index cimport Desk, Index
from fuzzyext._core.kdtree cimport Node
from fuzzyext._core.links cimport UNILATERAL, Link, Links
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.metric cimport PANEL, ROOT
from fuzzyext._core.neighbours cimport bits_of, find_neighbours, tag_of, untagged
from fuzzyext._core.search_kernels cimport NEIGHBOURS
from fuzzyext._core.sets cimport root_of, separate, unite
from fuzzyext._core.threads cimport Job
from fuzzyext._core.weights cimport Weights

from fuzzyext._core.links import joined

cdef enum:
    POINTS_PER_ISLAND = 300  # with fewer, on average, the islands look for each other

cdef uint64_t NO_EDGE = ~(<uint64_t>0)

# An edge within a batch, between two of its components.
ctypedef struct Edge:
    uint64_t key  # the order of its weight, then 16 bits for its place in `neighbours`
    int a, b

# A task's points, with a worker's scratch space for them.
ctypedef struct Batch:
    int start, stop
    double* neighbours  # NEIGHBOURS tagged values for each point
    double* factors  # that put raw distances in the order of their weights
    Edge* edges
    uint64_t* lightest  # by component
    int* sets
    int* roots  # those components that have an edge left


@cython.final
cdef class Seeding(Job):
    cdef Index index
    cdef Weights weights
    cdef Batch* batches
    cdef void** parts  # each task's Links
    cdef const double* islands  # each point's component so far; NULL in the first round

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, k, first = task * self.index.group
        cdef Py_ssize_t last = min(first + self.index.group, self.index.tree.leaf_count) - 1
        cdef Batch batch = self.batches[worker]
        cdef double* neighbours
        cdef Link* link
        cdef int leaf
        batch.start = self.index.nodes[self.index.tree.leaves[first]].start
        batch.stop = self.index.nodes[self.index.tree.leaves[last]].stop
        for number in range(first, last + 1):
            leaf = self.index.tree.leaves[number]
            neighbours = batch.neighbours + (self.index.nodes[leaf].start - batch.start) * NEIGHBOURS
            find_neighbours(self.index, leaf, self.islands, neighbours, worker)
            if self.islands:
                self.join_islands(self.index.nodes[leaf], neighbours, <Links>self.parts[task])
        if not self.islands:
            self.join_points(batch, <Links>self.parts[task])
        for k in range((<Links>self.parts[task]).count):
            link = (<Links>self.parts[task]).items + k
            link[0] = self.link(self.index.desks[worker], link.tail, link.head)
        return 0

    cdef inline Link link(self, Desk* desk, int i, int j) noexcept nogil:
        return self.weights.link(i, j, self.index.raw(desk, i, j))

    cdef int join_points(self, Batch batch, Links out) except -1 nogil:
        """Keeps a spanning forest of the edges within the batch, and all edges that leave it."""
        cdef Py_ssize_t k, inner = 0, size = batch.stop - batch.start
        cdef double* factors = batch.factors
        cdef bint lighter = self.weights.rule == UNILATERAL
        cdef double factor
        cdef int i, j
        out.reserve(size * 5 // 4)
        for i in range(size):
            factor = self.weights.divisors[batch.start] / self.weights.divisors[batch.start + i]
            factors[i] = factor * factor if self.index.metric.finish == ROOT else factor
        for k in range(size * NEIGHBOURS):
            i, j = <int>(k // NEIGHBOURS), tag_of(batch.neighbours[k])
            if batch.start <= j < batch.stop:
                j -= batch.start
                factor = min(factors[i], factors[j]) if lighter else max(factors[i], factors[j])
                batch.edges[inner] = Edge(
                    bits_of(max(untagged(batch.neighbours[k]) * factor, 0.0)) >> 16 << 16 | <uint64_t>k, i, j
                )
                inner += 1
            elif j >= 0:
                out.append(Link(0, 0, batch.start + i, j))
        return span(batch, inner, out)

    cdef int join_islands(self, Node leaf, const double* neighbours, Links out) except -1 nogil:
        """Keeps the shortest edge for each pair of islands."""
        cdef Py_ssize_t k, first = out.count
        cdef double raw
        cdef Link* kept
        cdef int i, j
        for i in range(leaf.start, leaf.stop):
            raw = neighbours[(i - leaf.start) * NEIGHBOURS]
            j = tag_of(raw)
            if j < 0:
                continue
            for k in range(first, out.count):
                kept = out.items + k
                if self.islands[kept.tail] == self.islands[i]:
                    if self.islands[kept.head] == self.islands[j]:
                        if raw < kept.weight:
                            kept[0] = Link(raw, raw, i, j)
                        break
            else:
                out.append(Link(raw, raw, i, j))
        return 0

    cdef list round(self, Arena arena, double goal):
        cdef list parts = [Links() for _ in range(self.index.tasks())]
        self.parts = <void**>arena.take(len(parts), sizeof(void*))
        for k, part in enumerate(parts):
            self.parts[k] = <void*>part
        self.index.team.map(self, len(parts), goal)
        return parts


cdef int span(Batch batch, Py_ssize_t count, Links out) except -1 nogil:
    """Borůvka's algorithm: in each round, every component takes its lightest edge."""
    cdef Py_ssize_t k, kept, place, roots = batch.stop - batch.start
    cdef int i, j, a, b
    cdef Edge edge
    separate(batch.sets, roots)
    for k in range(roots):
        batch.roots[k] = <int>k
    while count:
        for k in range(roots):
            batch.lightest[batch.roots[k]] = NO_EDGE
        for k in range(count):
            edge = batch.edges[k]
            batch.lightest[edge.a] = min(batch.lightest[edge.a], edge.key)
            batch.lightest[edge.b] = min(batch.lightest[edge.b], edge.key)
        kept = 0
        for k in range(roots):
            batch.roots[kept] = batch.roots[k]
            kept += batch.lightest[batch.roots[k]] != NO_EDGE
        roots = kept
        for k in range(roots):
            place = batch.lightest[batch.roots[k]] & 0xFFFF
            i, j = <int>(place // NEIGHBOURS), tag_of(batch.neighbours[place]) - batch.start
            a, b = root_of(batch.sets, i), root_of(batch.sets, j)
            if a != b:
                unite(batch.sets, a, b)
                out.append(Link(0, 0, batch.start + i, batch.start + j))
        kept = 0
        for k in range(roots):  # `lightest` now serves to rename the components
            a = batch.roots[k]
            batch.lightest[a] = root_of(batch.sets, a)
            batch.roots[kept] = a
            kept += batch.sets[a] < 0
        roots, kept = kept, 0
        for k in range(count):
            edge = batch.edges[k]
            a, b = <int>batch.lightest[edge.a], <int>batch.lightest[edge.b]
            batch.edges[kept] = Edge(edge.key, a, b)
            kept += a != b
        count = kept
    return 0


cdef Py_ssize_t absorb(list parts, int* sets) except -1:
    """Unites the ends of the links, and returns how many unions that took."""
    cdef Py_ssize_t k, unions = 0
    cdef Links links
    cdef int a, b
    for links in parts:
        for k in range(links.count):
            a, b = root_of(sets, links.items[k].tail), root_of(sets, links.items[k].head)
            if a != b:
                unite(sets, a, b)
                unions += 1
    return unions


cdef list connect_islands(Seeding job, list parts, Arena arena):
    """The links that join what these leave apart: clumps, or the pieces of a curve."""
    cdef int i, a, b, count = <int>job.index.tree.count
    cdef int* sets = <int*>arena.take(count, sizeof(int))
    cdef double* labels = NULL
    cdef Links bridges = Links()
    cdef list found = [bridges]
    separate(sets, count)
    cdef Py_ssize_t before = 2 * count, islands = count - absorb(parts, sets)
    while islands > max(count // POINTS_PER_ISLAND, 8) and 3 * islands < 2 * before:
        if not labels:
            job.islands = labels = <double*>arena.zeros(count + PANEL, sizeof(double))
        for i in range(count):
            labels[i] = root_of(sets, i)
        parts = job.round(arena, 1.0)
        before, islands = islands, islands - absorb(parts, sets)
        found += parts
    a = root_of(sets, 0)
    for i in range(1, count if islands > 1 else 0):  # neighbouring positions join the rest
        b = root_of(sets, i)
        if a != b:
            a ^= b ^ unite(sets, a, b)
            bridges.append(job.link(job.index.desks[0], i - 1, i))
    return found


def seed_links(Index index, Weights weights):
    """Links between positions. With two sets of points, they only join each point to the other set."""
    cdef Arena arena = Arena()
    cdef Seeding job = Seeding()
    cdef Py_ssize_t k, points = min(index.group * index.desks[0].tile.stride, index.tree.count)
    cdef Batch* batch
    job.index, job.weights = index, weights
    job.batches = <Batch*>arena.take(index.team.size, sizeof(Batch))
    for k in range(index.team.size):
        batch = job.batches + k
        batch.neighbours = <double*>arena.take(points * NEIGHBOURS, sizeof(double))
        batch.factors = <double*>arena.take(points, sizeof(double))
        batch.edges = <Edge*>arena.take(points * NEIGHBOURS, sizeof(Edge))
        batch.lightest = <uint64_t*>arena.take(points, sizeof(uint64_t))
        batch.sets = <int*>arena.take(points, sizeof(int))
        batch.roots = <int*>arena.take(points, sizeof(int))
    index.team.done = 0
    cdef list parts = job.round(arena, 0.8)
    if not index.border:
        parts += connect_islands(job, parts, arena)
    return joined(parts)
