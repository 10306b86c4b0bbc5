"""Settles the links that can be on no earlier cycle, block by block, as Borůvka's algorithm would.

Suppose that both arcs of a link are present before any other arc touches one of its ends. Until
then that end is on no cycle, and from then on it is in the other end's class. So the link merges
the two at its own weight, and the other end can take over all of the first one's other links.
Where the two arcs of a link weigh about the same, this settles most of a graph.
"""

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.graph.blocks cimport BLOCK, OUTSIDE, Blocks, within
from _fuzzyext.graph.links cimport Link
from _fuzzyext.graph.sets cimport root_of, separate
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    WORTH_A_ROUND = 8  # another round follows if this one removed one link in so many

# A link, with its ends numbered within a block.
ctypedef struct Edge:
    double early
    unsigned link
    unsigned short tail, head

# The weights at which the first two links touch a point, and which the first is.
ctypedef struct Firsts:
    double first, second
    Py_ssize_t edge

ctypedef struct Room:
    Edge* edges
    Firsts* firsts
    int* sets
    int* roots


cdef inline void touch(Firsts* firsts, double early, Py_ssize_t edge) noexcept nogil:
    firsts.edge ^= (firsts.edge ^ edge) & -<Py_ssize_t>(early < firsts.first)  # no branch to guess
    firsts.second = min(firsts.second, max(firsts.first, early))
    firsts.first = min(firsts.first, early)


@cython.final
cdef class Contracting(Job):
    cdef Blocks blocks
    cdef Link* links
    cdef Room* rooms  # by worker
    cdef int* heirs  # by point: the one that has taken over its links, or itself
    cdef unsigned char* in_doubt  # by link

    cdef int run(self, Py_ssize_t block, int worker) except -1 nogil:
        cdef const unsigned* listed = self.blocks.listed + self.blocks.starts[block]
        cdef Py_ssize_t k, count = self.blocks.starts[block + 1] - self.blocks.starts[block]
        cdef Py_ssize_t before = 2 * count + 1, points = self.blocks.points_in(block)
        cdef Py_ssize_t roots = points
        cdef Room room = self.rooms[worker]
        cdef const Link* link
        separate(room.sets, BLOCK + 1)
        for k in range(points):
            room.roots[k] = <int>k
        for k in range(count):
            link = self.links + listed[k]
            room.edges[k] = Edge(
                link.early, listed[k], within(block, link.tail), within(block, link.head)
            )
            if room.edges[k].tail != OUTSIDE:
                self.in_doubt[listed[k]] = True
        while (before - count) * WORTH_A_ROUND > before:
            roots = self.settle(room, roots, count)
            before, count = count, self.rename(room, count)
        for k in range(points):
            self.heirs[block * BLOCK + k] = <int>(block * BLOCK) + root_of(room.sets, <int>k)
        return 0

    cdef Py_ssize_t settle(self, Room room, Py_ssize_t roots, Py_ssize_t count) noexcept nogil:
        """Lets each root follow its first link if it may. Returns how many roots are left."""
        cdef Py_ssize_t k, kept = 0
        cdef Firsts firsts
        cdef Edge edge
        cdef Link* link
        cdef int point, heir
        room.firsts[OUTSIDE] = Firsts(INFINITY, INFINITY, -1)
        for k in range(roots):
            room.firsts[room.roots[k]] = Firsts(INFINITY, INFINITY, -1)
        for k in range(count):
            touch(room.firsts + room.edges[k].tail, room.edges[k].early, k)
            touch(room.firsts + room.edges[k].head, room.edges[k].early, k)
        for k in range(roots):
            point = room.roots[k]
            firsts = room.firsts[point]
            if firsts.edge < 0:
                continue
            edge = room.edges[firsts.edge]
            link, heir = self.links + edge.link, root_of(room.sets, edge.tail ^ edge.head ^ point)
            if heir == OUTSIDE or heir == point or not INFINITY > link.weight <= firsts.second:
                room.roots[kept] = point
                kept += 1
            else:
                room.sets[point], link.early, self.in_doubt[edge.link] = heir, link.weight, False
        return kept

    cdef Py_ssize_t rename(self, Room room, Py_ssize_t count) noexcept nogil:
        """Moves the edges to their ends' heirs, and drops those whose ends have one heir."""
        cdef Py_ssize_t k, kept = 0
        cdef Edge edge
        for k in range(count):
            edge = room.edges[k]
            edge.tail, edge.head = root_of(room.sets, edge.tail), root_of(room.sets, edge.head)
            room.edges[kept] = edge
            kept += edge.tail != edge.head
            if edge.tail == edge.head and self.in_doubt[edge.link]:
                self.links[edge.link].weight, self.in_doubt[edge.link] = INFINITY, False
        return kept


cdef class Remainder:
    pass


cdef Remainder remainder_of(Contracting job, Py_ssize_t count, Py_ssize_t size):
    cdef Arena scratch = Arena()
    cdef Remainder rest = Remainder()
    cdef int* number = <int*>scratch.take(size, sizeof(int))
    cdef Py_ssize_t k, left = 0, points = 0
    cdef Link* link
    rest.arena, rest.links = Arena(), Links()
    rest.points = <int*>rest.arena.take(size + 1, sizeof(int))
    for k in range(size):
        number[k], rest.points[points] = <int>points, <int>k
        points += job.heirs[k] == k
    for k in range(count):
        left += job.in_doubt[k]
    rest.size, rest.places = points, <unsigned*>rest.arena.take(left + 1, sizeof(unsigned))
    rest.links.reserve(left)
    with nogil:
        left = 0
        for k in range(count):
            rest.places[left] = <unsigned>k
            left += job.in_doubt[k]
        for k in range(left):
            heed_ctrl_c(k)
            link = job.links + rest.places[k]
            rest.links.append(Link(
                link.weight, link.early, number[job.heirs[link.tail]], number[job.heirs[link.head]]
            ))
            link.weight = INFINITY
    return rest


cdef Remainder contract(Links links, Py_ssize_t size, Team team):
    cdef Arena arena = Arena()
    cdef Contracting job = Contracting()
    cdef Py_ssize_t worker
    job.blocks, job.links = Blocks(links, size, team), links.items
    if not job.blocks.count:
        return None
    job.heirs = <int*>arena.take(size, sizeof(int))
    job.in_doubt = <unsigned char*>arena.take(links.count, 1)
    job.rooms = <Room*>arena.take(team.size, sizeof(Room))
    for worker in range(min(team.size, job.blocks.count)):
        job.rooms[worker] = Room(
            <Edge*>arena.take(job.blocks.fullest, sizeof(Edge)),
            <Firsts*>arena.take(BLOCK + 1, sizeof(Firsts)),
            <int*>arena.take(BLOCK + 1, sizeof(int)), <int*>arena.take(BLOCK, sizeof(int)),
        )
    team.map(job, job.blocks.count)
    return remainder_of(job, links.count, size)
