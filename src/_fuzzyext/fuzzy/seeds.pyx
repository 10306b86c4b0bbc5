"""Cheap links that connect all points, and hold most of the lightest spanning tree.

They only have to be real links: the band pass finds whatever they miss.
"""

import numpy as np

cimport cython
from libc.stdint cimport uint64_t

from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.links cimport UNILATERAL, Link, Links, concatenated
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.neighbours cimport ROUGH, find_neighbours
from _fuzzyext.pairs.shortlists cimport Shortlists, lists_from
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.metric cimport PANEL, takes_root
from _fuzzyext.simd.search_kernels cimport Key

cdef enum:
    NEIGHBOURS = 4  # for each point; as many as the ranking kernel finds in one pass
    MAINLAND = 2048  # points; a component of more waits to be found, and has a negative label

cdef uint64_t NO_EDGE = ~(<uint64_t>0)

# An edge within a batch, between two of its components.
ctypedef struct Edge:
    uint64_t key  # the order of its weight, then 16 bits for its place in `neighbours`
    int a, b

# A task's points, with a worker's scratch space for them.
ctypedef struct Batch:
    int start, stop
    Shortlists neighbours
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
    cdef Py_ssize_t* unseen  # for each task, how many of its first links `sets` lacks
    cdef int* sets  # the components so far
    cdef const double* islands  # each point's component so far; NULL in the first round

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, k, first = self.index.first_leaf(task)
        cdef Py_ssize_t last = self.index.first_leaf(task + 1) - 1
        cdef Batch batch = self.batches[worker]
        cdef Shortlists neighbours
        cdef Link* link
        cdef int leaf
        batch.start = self.index.nodes[self.index.tree.leaves[first]].start
        batch.stop = self.index.nodes[self.index.tree.leaves[last]].stop
        for number in range(first, last + 1):
            leaf = self.index.tree.leaves[number]
            if self.islands and not self.is_coastal(self.index.nodes[leaf]):
                continue
            k = self.index.nodes[leaf].start - batch.start
            neighbours = lists_from(batch.neighbours, k)
            neighbours.k = 1 if self.islands else NEIGHBOURS
            find_neighbours(self.index, leaf, neighbours, ROUGH, self.islands, worker)
            if self.islands:
                self.join_islands(self.index.nodes[leaf], neighbours, <Links>self.parts[task])
        if self.islands:
            self.unseen[task] = (<Links>self.parts[task]).count
        else:
            self.unseen[task] = self.join_points(batch, <Links>self.parts[task])
        for k in range((<Links>self.parts[task]).count):
            link = (<Links>self.parts[task]).items + k
            link[0] = self.link(self.index.desks[worker], link.tail, link.head)
        return (<Links>self.parts[task]).trim()

    cdef inline bint is_coastal(self, Node leaf) noexcept nogil:
        """Whether the leaf holds anything but one mainland."""
        cdef int i
        for i in range(leaf.start, leaf.stop):
            if self.islands[i] >= 0 or self.islands[i] != self.islands[leaf.start]:
                return True
        return False

    cdef inline Link link(self, Desk* desk, int i, int j) noexcept nogil:
        return self.weights.link(i, j, self.index.raw(desk, i, j))

    cdef Py_ssize_t join_points(self, Batch batch, Links out) except -1 nogil:
        """Keeps a spanning forest of the edges within the batch, and all edges that leave it.

        Those come first, and their number is returned: `sets` does not hold them yet.
        """
        cdef Py_ssize_t k, inner = 0, size = batch.stop - batch.start
        cdef double* factors = batch.factors
        cdef bint lighter = self.weights.pairing == UNILATERAL
        cdef double factor
        cdef Key order
        cdef int i, j
        out.reserve(size * 5 // 4)
        for i in range(size):
            factor = self.weights.divisors[batch.start] / self.weights.divisors[batch.start + i]
            factors[i] = factor * factor if takes_root(&self.index.metric) else factor
        for k in range(size * NEIGHBOURS):
            i, j = <int>(k // NEIGHBOURS), batch.neighbours.who[k]
            if batch.start <= j < batch.stop:
                j -= batch.start
                factor = min(factors[i], factors[j]) if lighter else max(factors[i], factors[j])
                order.value = max(batch.neighbours.raw[k] * factor, 0.0)
                batch.edges[inner] = Edge(order.bits >> 16 << 16 | <uint64_t>k, i, j)
                inner += 1
            elif j >= 0:
                out.append(Link(0, 0, batch.start + i, j))
        cdef Py_ssize_t leaving = out.count
        span(batch, inner, out)
        for i in range(size):
            j = batch.sets[i]
            self.sets[batch.start + i] = j if j < 0 else batch.start + j
        return leaving

    cdef int join_islands(self, Node leaf, Shortlists neighbours, Links out) except -1 nogil:
        """Keeps the shortest edge for each pair of islands."""
        cdef Py_ssize_t k, first = out.count
        cdef double raw
        cdef Link* kept
        cdef int i, j
        for i in range(leaf.start, leaf.stop):
            raw, j = neighbours.raw[i - leaf.start], neighbours.who[i - leaf.start]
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

    cdef Py_ssize_t round(self, list parts, double goal) except -1:
        """Appends each task's links to `parts`, and returns how many components are left."""
        cdef Py_ssize_t task, k, components = 0, tasks = self.index.tasks()
        cdef const Link* link
        cdef int a, b
        for task in range(tasks):
            parts.append(Links())
            self.parts[task] = <void*>parts[len(parts) - 1]
        self.index.team.map(self, tasks, goal)
        with nogil:
            for task in range(tasks):
                self.index.team.check(0)
                for k in range(self.unseen[task]):
                    link = (<Links>self.parts[task]).items + k
                    a, b = root_of(self.sets, link.tail), root_of(self.sets, link.head)
                    if a != b:
                        unite(self.sets, a, b)
            for k in range(self.index.tree.count):
                components += self.sets[k] < 0
        return components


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
            i, j = <int>(place // NEIGHBOURS), batch.neighbours.who[place] - batch.start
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


cdef Links between_islands(Seeding job, is_root):
    """Islands out of each other's sight are seeded again, with one point for each."""
    roots = np.flatnonzero(is_root).astype(np.int32)
    cdef Index few = job.index.subset(roots, False)
    roots = roots[few.order]
    cdef Weights weights = Weights(
        few, job.weights.pairing, np.asarray(job.weights.divisors)[roots], roots
    )
    cdef Links links = seed_links(few, weights)
    cdef Py_ssize_t k
    for k in range(links.count):
        links.items[k] = weights.named(links.items[k])
    return links


cdef int connect_islands(Seeding job, Py_ssize_t islands, list parts, Arena arena) except -1:
    """Appends the links that join what the first round left apart: clumps, or pieces of a curve."""
    cdef int i, a, b, count = <int>job.index.tree.count
    cdef Py_ssize_t before = 2 * count
    cdef double* labels = NULL
    cdef Links bridges = Links()
    while islands > 4 and 3 * islands < 2 * before:
        if not labels:
            job.islands = labels = <double*>arena.zeros(count + PANEL, sizeof(double))
        for i in range(count):
            heed_ctrl_c(i)
            a = root_of(job.sets, i)
            labels[i] = a if -job.sets[a] <= MAINLAND else -1 - a
        before, islands = islands, job.round(parts, 1.0)
    if 4 < islands <= count // 2:
        parts.append(between_islands(job, np.asarray(<int[:count]>job.sets) < 0))
    elif islands > 1:  # neighbouring positions join the rest
        parts.append(bridges)
        a = root_of(job.sets, 0)
        with nogil:
            for i in range(1, count):
                heed_ctrl_c(i)
                b = root_of(job.sets, i)
                if a != b:
                    a ^= b ^ unite(job.sets, a, b)
                    bridges.append(job.link(job.index.desks[0], i - 1, i))
    return 0


def seed_links(Index index, Weights weights):
    """Links between positions. With two sets of points, each joins one set to the other."""
    cdef Arena arena = Arena()
    cdef Seeding job = Seeding()
    cdef Py_ssize_t k, points = min(index.group * index.desks[0].tile.stride, index.tree.count)
    cdef Batch* batch
    job.index, job.weights = index, weights
    job.batches = <Batch*>arena.take(index.team.size, sizeof(Batch))
    for k in range(index.team.size):
        batch = job.batches + k
        batch.neighbours = Shortlists(
            NEIGHBOURS, <double*>arena.take(points * NEIGHBOURS, sizeof(double)),
            <int*>arena.take(points * NEIGHBOURS, sizeof(int)), &index.metric, index.tree.order,
        )
        batch.factors = <double*>arena.take(points, sizeof(double))
        batch.edges = <Edge*>arena.take(points * NEIGHBOURS, sizeof(Edge))
        batch.lightest = <uint64_t*>arena.take(points, sizeof(uint64_t))
        batch.sets = <int*>arena.take(points, sizeof(int))
        batch.roots = <int*>arena.take(points, sizeof(int))
    job.parts = <void**>arena.take(index.tasks(), sizeof(void*))
    job.unseen = <Py_ssize_t*>arena.take(index.tasks(), sizeof(Py_ssize_t))
    job.sets = <int*>arena.take(index.tree.count, sizeof(int))
    index.team.done = 0
    cdef list parts = []
    cdef Py_ssize_t islands = job.round(parts, 0.8)
    if not index.border:
        connect_islands(job, islands, parts, arena)
    return concatenated(parts, index.builders)
