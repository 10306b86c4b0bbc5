"""Cheap links that connect all points, and hold most of the lightest spanning tree.

They only have to be real links: the band pass finds whatever they miss.
"""

import numpy as np

cimport cython

from _fuzzyext.fuzzy.batches cimport NEIGHBOURS, Batch, join_batch, make_batch
from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.links cimport Link, Links, concatenated
from _fuzzyext.graph.sets cimport root_of, step_to_root, unite
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.index.neighbours cimport ROUGH, find_neighbours
from _fuzzyext.pairs.shortlists cimport Shortlists, lists_from
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.metric cimport PANEL

cdef enum:
    # A component of more points than this waits to be found by the smaller ones: most of its
    # leaves are far from any other, and would search in vain. Its label is negative.
    MAINLAND = 2048
    FEW_ISLANDS = 4  # any links will do between so few, since the band soon finds better ones
    LABELS_PER_TASK = 1 << 15  # about a tenth of a millisecond


@cython.final
cdef class Labelling(Job):
    """Names each point's component. It shortens no path, so that threads can share the sets."""

    cdef const int* sets
    cdef double* labels
    cdef Py_ssize_t count

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, root
        for i in range(task * LABELS_PER_TASK, min((task + 1) * LABELS_PER_TASK, self.count)):
            root = step_to_root(self.sets, step_to_root(self.sets, <int>i))
            while self.sets[root] >= 0:
                root = self.sets[root]
            self.labels[i] = root if -self.sets[root] <= MAINLAND else -1 - root
        return 0


@cython.final
cdef class Seeding(Job):
    cdef Index index
    cdef Weights weights
    cdef Batch* batches
    cdef void** parts  # each task's Links
    cdef Py_ssize_t* unseen  # for each task, how many of its first links `sets` lacks
    cdef int* sets  # the components so far
    cdef Py_ssize_t components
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
            # Nearly all edges leave a batch of one leaf, and each would take a link's memory.
            for k in range((batch.stop - batch.start) * NEIGHBOURS * self.index.large_leaves):
                if k % NEIGHBOURS >= NEIGHBOURS // 2:
                    batch.neighbours.who[k] = -1
            self.unseen[task] = join_batch(batch, self.weights, <Links>self.parts[task])
            for k in range(batch.stop - batch.start):
                self.sets[batch.start + k] = batch.sets[k] + batch.start * (batch.sets[k] >= 0)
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
        cdef Py_ssize_t task, k, tasks = self.index.tasks()
        cdef const Link* link
        cdef int a, b
        for task in range(tasks):
            parts.append(Links())
            self.parts[task] = <void*>parts[len(parts) - 1]
        self.index.team.map(self, tasks, goal)
        with nogil:
            for task in range(tasks):
                self.index.team.check(0)
                self.components -= (<Links>self.parts[task]).count - self.unseen[task]
                for k in range(self.unseen[task]):
                    link = (<Links>self.parts[task]).items + k
                    a, b = root_of(self.sets, link.tail), root_of(self.sets, link.head)
                    if a != b:
                        unite(self.sets, a, b)
                        self.components -= 1
        return self.components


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
    cdef Labelling labelling = Labelling()
    cdef Links bridges = Links()
    # Rounds go on while each joins a third of the islands: the rest are out of each other's sight.
    while islands > FEW_ISLANDS and 3 * islands < 2 * before:
        if not job.islands:
            job.islands = labelling.labels = <double*>arena.take(count + PANEL, sizeof(double))
            labelling.sets, labelling.count = job.sets, count
            for i in range(count, count + PANEL):
                labelling.labels[i] = 0
        job.index.builders.map(labelling, (count + LABELS_PER_TASK - 1) // LABELS_PER_TASK)
        before, islands = islands, job.round(parts, 1.0)
    if FEW_ISLANDS < islands <= count // 2:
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
    cdef Py_ssize_t k
    job.index, job.weights, job.components = index, weights, index.tree.count
    job.batches = <Batch*>arena.take(index.team.size, sizeof(Batch))
    for k in range(index.team.size):
        make_batch(job.batches + k, index, arena)
    job.parts = <void**>arena.take(index.tasks(), sizeof(void*))
    job.unseen = <Py_ssize_t*>arena.take(index.tasks(), sizeof(Py_ssize_t))
    job.sets = <int*>arena.take(index.tree.count, sizeof(int))
    index.team.done = 0
    cdef list parts = []
    cdef Py_ssize_t islands = job.round(parts, 0.8)
    if not index.border:
        connect_islands(job, islands, parts, arena)
    return concatenated(parts, index.builders)
