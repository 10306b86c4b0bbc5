"""Cheap links that connect all points, and hold most of the lightest spanning tree.

They only have to be real links: the band pass finds whatever they miss.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.filter cimport LOWER
from fuzzyext._core.index cimport LARGEST_LEAF, Desk, Index, Visit, next_visit, start_walk
from fuzzyext._core.links cimport Link, Links, sort_links
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.metric cimport PANEL
from fuzzyext._core.search_kernels cimport NEIGHBOURS
from fuzzyext._core.sets cimport root_of, separate, unite
from fuzzyext._core.threads cimport Job
from fuzzyext._core.weights cimport Weights

from fuzzyext._core.links import joined

cdef double UNSEEN = 1e300  # finite, since a tag would turn infinity into NaN

# A task's points, with a worker's scratch space for them.
ctypedef struct Batch:
    int start, stop
    int* neighbours  # NEIGHBOURS for each point; -1 for none
    int* sets
    Link* inner
    Link* spare


cdef inline int tag_of(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(double))
    return <int>(bits & 0x7FFFFFFF) if value < UNSEEN / 2 else -1


@cython.final
cdef class Seeding(Job):
    cdef Index index
    cdef Weights weights
    cdef Batch* batches
    cdef void** parts  # each task's Links
    cdef Py_ssize_t most_tiles
    cdef double factor

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t number, first = task * self.index.group
        cdef Py_ssize_t last = min(first + self.index.group, self.index.tree.leaf_count) - 1
        cdef Batch batch = self.batches[worker]
        cdef int leaf
        batch.start = self.index.nodes[self.index.tree.leaves[first]].start
        batch.stop = self.index.nodes[self.index.tree.leaves[last]].stop
        for number in range(first, last + 1):
            leaf = self.index.tree.leaves[number]
            self.find_neighbours(
                leaf, batch.neighbours + (self.index.nodes[leaf].start - batch.start) * NEIGHBOURS,
                worker,
            )
        return self.connect(self.index.desks[worker], batch, <Links>self.parts[task])

    cdef int find_neighbours(self, int leaf, int* neighbours, int worker) except -1 nogil:
        """Near neighbours for the leaf's points, from a limited number of the nearest leaves."""
        cdef Desk* desk = self.index.desks[worker]
        cdef double nearest[NEIGHBOURS * (LARGEST_LEAF + PANEL)]
        cdef Py_ssize_t c, k, tiles = 0, stride = desk.tile.stride, count = self.index.size(leaf)
        cdef double radius = INFINITY
        cdef Visit visit
        for k in range(NEIGHBOURS):
            for c in range(count + PANEL):
                nearest[k * stride + c] = UNSEEN
        start_walk(desk, self.index.partner(leaf), 0)
        if not self.index.border:
            self.index.descend_to(desk, leaf)
        while desk.depth and tiles < self.most_tiles:
            visit = next_visit(desk)
            if visit.bound >= radius:
                continue
            if self.index.nodes[visit.node].right:
                self.index.descend(desk, leaf, visit.node, False)
            elif self.fill_tile(desk, visit.node, leaf, radius):
                if visit.node == leaf:
                    for c in range(count):
                        desk.tile.values[c * stride + c] = UNSEEN
                kernels().search.keep_nearest(&desk.tile, nearest)
                tiles += 1
                if tiles < 4 or tiles % 4 == 0:
                    radius = 0
                    for c in range(count):
                        radius += nearest[(NEIGHBOURS - 1) * stride + c]
                    radius *= self.factor / count
                if tiles % 16 == 0 or not self.index.prunes:
                    self.index.team.check(worker)
        for c in range(count):
            for k in range(NEIGHBOURS):
                neighbours[c * NEIGHBOURS + k] = tag_of(nearest[k * stride + c])
        return 0

    cdef bint fill_tile(self, Desk* desk, int rows, int columns, double radius) noexcept nogil:
        if self.index.filter is not None:
            if self.index.filter.prepare(rows, columns, LOWER, &desk.bases) >= radius:
                return False
            self.index.estimate(desk, rows, columns)
            return True
        if self.index.prunes and rows != columns:
            self.index.bound_points(desk, rows, self.index.tree.box(columns), False)
            desk.tile.rows = kernels().search.select(
                desk.bounds, self.index.size(rows), radius, False, self.index.nodes[rows].start,
                desk.positions,
            )
        else:
            self.index.choose_all(desk, rows)
        if desk.tile.rows:
            self.index.measure(desk, columns)
        return desk.tile.rows > 0

    cdef inline Link link(self, Desk* desk, int i, int j) noexcept nogil:
        return self.weights.link(i, j, self.index.raw(desk, i, j))

    cdef int connect(self, Desk* desk, Batch batch, Links out) except -1 nogil:
        """Drops the links that close a cycle within the batch, and bridges what is left apart."""
        cdef Py_ssize_t k, inner = 0
        cdef int i, j, a, b
        out.reserve((batch.stop - batch.start) * 5 // 4)
        for i in range(batch.start, batch.stop):
            for k in range(NEIGHBOURS):
                j = batch.neighbours[(i - batch.start) * NEIGHBOURS + k]
                if batch.start <= j < batch.stop:
                    if j > i or not lists(batch.neighbours + (j - batch.start) * NEIGHBOURS, i):
                        batch.inner[inner] = self.link(desk, i, j)
                        inner += 1
                elif j >= 0:
                    out.append(self.weights.named(self.link(desk, i, j)))
        if self.index.border:
            return 0
        sort_links(batch.inner, batch.spare, inner)
        separate(batch.sets, batch.stop - batch.start)
        for k in range(inner):
            a = root_of(batch.sets, batch.inner[k].tail - batch.start)
            b = root_of(batch.sets, batch.inner[k].head - batch.start)
            if a != b:
                unite(batch.sets, a, b)
                out.append(self.weights.named(batch.inner[k]))
        a = root_of(batch.sets, 0)
        for i in range(batch.start + 1, batch.stop):
            b = root_of(batch.sets, i - batch.start)
            if a != b:
                a ^= b ^ unite(batch.sets, a, b)
                out.append(self.weights.named(self.link(desk, i - 1, i)))
        if batch.start:
            out.append(self.weights.named(self.link(desk, batch.start - 1, batch.start)))
        return 0


cdef inline bint lists(const int* neighbours, int point) noexcept nogil:
    cdef bint found = False
    cdef int k
    for k in range(NEIGHBOURS):
        found |= neighbours[k] == point
    return found


def seed_links(Index index, Weights weights):
    """With two sets of points, the links only join each point to the other set."""
    cdef Arena arena = Arena()
    cdef Seeding job = Seeding()
    cdef Py_ssize_t k, tasks = index.tasks()
    cdef Py_ssize_t points = min(index.group * index.desks[0].tile.stride, index.tree.count)
    cdef list parts = [Links() for _ in range(tasks)]
    cdef Batch* batch
    job.index, job.weights = index, weights
    job.most_tiles = max(index.tree.leaf_count // 8, 16 if index.prunes else 4)
    job.factor = 1
    job.parts = <void**>arena.take(tasks, sizeof(void*))
    for k in range(tasks):
        job.parts[k] = <void*>parts[k]
    job.batches = <Batch*>arena.take(index.team.size, sizeof(Batch))
    for k in range(index.team.size):
        batch = job.batches + k
        batch.neighbours = <int*>arena.take(points * (NEIGHBOURS + 1), sizeof(int))
        batch.sets = batch.neighbours + points * NEIGHBOURS
        batch.inner = <Link*>arena.take(2 * points * NEIGHBOURS, sizeof(Link))
        batch.spare = batch.inner + points * NEIGHBOURS
    index.team.done = 0
    index.team.map(job, tasks, 1.0)
    return parts[0] if tasks == 1 else joined(parts)
