"""Kruskal's algorithm, with most of the work done block by block.

Links count in a total order: by weight, and then by their place in the list. The links that join
classes are the same with blocks and without, and on any number of threads.

A block takes its own links in that order. One of its classes is *closed* while none of the links
so far leads out of it, so that it is a class of the whole graph too. Otherwise it is *open*: a
part of some class, whose name the block cannot know. A link that ends a closed class's name is
settled at once. One that would end an open name is put off, as are the links between blocks, and
these *seams* are then taken in order by one thread. Lastly, each closed class that joined an open
one looks up the name that the latter had at the time.
"""

cimport cython
from libc.limits cimport INT_MIN
from libc.math cimport INFINITY

from _fuzzyext.graph.blocks cimport BLOCK, OUTSIDE, within
from _fuzzyext.graph.links cimport Link
from _fuzzyext.graph.sets cimport root_of
from _fuzzyext.graph.sorting cimport sort_alone, sort_together
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    NOTHING = -1
    PUT_OFF = -2
    AHEAD = 8  # links, in each step of a prefetch: about the time of a read from memory


cdef inline bint precedes(Member a, Member b) noexcept nogil:
    return a.joins < b.joins or a.joins == b.joins and a.link < b.link


@cython.final
cdef class Kruskal(Job):
    """In `sets`, a root holds a negative number, and of two roots the lower keeps its name."""

    cdef int solve(
        self, Links links, Py_ssize_t size, const int* priority, Member* members, Team team
    ) except -1:
        """Fills the members. Links of infinite weight join nothing.

        Of two names, that of the lower `priority` stays. Without priorities the larger class's
        does, or in a block an open one's, so that a chain of parents has O(log n) steps.
        """
        cdef Arena scratch = Arena()
        cdef Py_ssize_t k, chunk, joins = 0
        self.arena, self.links, self.priority, self.members = Arena(), links, priority, members
        self.ended = <int*>self.arena.take(links.count, sizeof(int))
        self.sets = <int*>scratch.take(size, sizeof(int))
        self.blocks = Blocks(links, size, team)
        if self.blocks.count:
            self.is_open = <unsigned char*>scratch.take(size, 1)
            self.jumps = <Jump*>scratch.take(size, sizeof(Jump))
            self.rooms = <Keyed*>scratch.take(
                2 * self.blocks.fullest * min(team.size, self.blocks.count), sizeof(Keyed)
            )
            team.map(self, self.blocks.count)
        else:
            self.begin(0, <int>size)
            for k in range(links.count):
                self.ended[k] = PUT_OFF
        self.join_seams(team)
        self.seams_joined = True
        team.map(self, self.blocks.count)
        self.blocks = None

        self.chunks = (links.count + CHUNK - 1) // CHUNK
        self.joins_before = <Py_ssize_t*>self.arena.zeros(self.chunks + 1, sizeof(Py_ssize_t))
        for chunk in range(self.chunks):
            for k in range(chunk * CHUNK, min((chunk + 1) * CHUNK, links.count)):
                joins += self.ended[k] >= 0
            self.joins_before[chunk + 1] = joins
        return 0

    cdef int run(self, Py_ssize_t block, int worker) except -1 nogil:
        if self.seams_joined:
            self.find_parents(block)
        else:
            self.join_block(block, self.rooms + 2 * self.blocks.fullest * worker)
        return 0

    cdef void begin(self, int start, int stop) noexcept nogil:
        cdef int point
        for point in range(start, stop):
            self.members[point] = Member(INFINITY, point, 0)
            self.sets[point] = INT_MIN + self.priority[point] if self.priority else -1

    cdef inline void join(self, int ending, int staying, Keyed link) noexcept nogil:
        """`link.first` is the link's number."""
        if not self.priority:
            self.sets[staying] += self.sets[ending]
        self.sets[ending], self.ended[link.first] = staying, ending
        self.members[ending] = Member(link.weight, staying, link.first)

    cdef void join_block(self, Py_ssize_t block, Keyed* links) noexcept nogil:
        cdef const unsigned* listed = self.blocks.listed + self.blocks.starts[block]
        cdef Py_ssize_t k, count = self.blocks.starts[block + 1] - self.blocks.starts[block]
        cdef int a, b, start = <int>(block * BLOCK), stop = start + self.blocks.points_in(block)
        cdef int bonus = 0 if self.priority else BLOCK  # makes an open class outrank a closed one
        cdef int* sets = self.sets
        cdef unsigned char* is_open = self.is_open
        cdef unsigned tail, head
        cdef const Link* link
        self.begin(start, stop)
        for a in range(start, stop):
            is_open[a], self.jumps[a] = False, Jump(a, 0)
        for k in range(count):
            link = self.links.items + listed[k]
            tail, head = within(block, link.tail), within(block, link.head)
            links[k] = Keyed(link.weight, listed[k], min(tail, head) << 16 | max(tail, head))
            if tail != OUTSIDE:
                self.ended[listed[k]] = PUT_OFF
        sort_alone(links, links + count, count)
        for k in range(count):
            if links[k].weight == INFINITY:
                break
            a, head = root_of(sets, start + (links[k].second >> 16)), links[k].second & 0xFFFF
            if head == OUTSIDE:
                is_open[a] = True
                continue
            b = root_of(sets, start + head)
            if a == b:
                self.ended[links[k].first] = NOTHING
                continue
            # Puts the name that would end in `a`. A branch here would be a coin toss.
            tail = (a ^ b) & -<int>(sets[a] - bonus * is_open[a] <= sets[b] - bonus * is_open[b])
            a, b = a ^ tail, b ^ tail
            if is_open[a]:
                is_open[b] = True
            else:
                self.join(a, b, links[k])

    cdef int join_seams(self, Team team) except -1:
        cdef Arena scratch = Arena()
        cdef const Link* links = self.links.items
        cdef Py_ssize_t k, count = 0, total = self.links.count
        cdef int a, b
        for k in range(total):
            count += self.ended[k] == PUT_OFF
        cdef Keyed* seams = <Keyed*>scratch.take(count + 1, sizeof(Keyed))
        with nogil:
            count = 0
            for k in range(total):
                seams[count].first = <unsigned>k
                count += self.ended[k] == PUT_OFF
            for k in range(count):
                heed_ctrl_c(k)
                seams[k].weight = links[seams[k].first].weight
        sort_together(seams, count, team)
        with nogil:
            for k in range(count):
                heed_ctrl_c(k)
                if k + 2 * AHEAD < count:
                    prefetch(links + seams[k + 2 * AHEAD].first)
                    prefetch(self.sets + links[seams[k + AHEAD].first].tail)
                    prefetch(self.sets + links[seams[k + AHEAD].first].head)
                a = root_of(self.sets, links[seams[k].first].tail)
                b = root_of(self.sets, links[seams[k].first].head)
                if self.sets[a] <= self.sets[b]:
                    a, b = b, a
                if a != b and seams[k].weight < INFINITY:
                    self.join(a, b, seams[k])
                    seams[k].second = a
                else:
                    self.ended[seams[k].first] = NOTHING
                    seams[k].weight = INFINITY
            if self.priority and self.jumps:
                lay_jumps(self.jumps, self.members, seams, count)
        return 0

    cdef void find_parents(self, Py_ssize_t block) noexcept nogil:
        """Only open names end at seams, and only closed ones are rewritten here."""
        cdef Member* members = self.members
        cdef int point, parent, ahead
        for point in range(block * BLOCK, block * BLOCK + self.blocks.points_in(block)):
            parent = members[point].parent
            if self.is_open[parent] and not self.is_open[point]:
                while precedes(members[parent], members[point]):
                    ahead = self.jumps[parent].target
                    if ahead == parent or not precedes(members[ahead], members[point]):
                        ahead = members[parent].parent
                    parent = ahead
                members[point].parent = parent


cdef void lay_jumps(
    Jump* jumps, const Member* members, const Keyed* seams, Py_ssize_t count
) noexcept nogil:
    """Priorities can make a chain of parents long. These jumps search it in O(log n) steps.

    Their lengths are 1, 1, 3, 1, 1, 3, 7, ...: two equal jumps in a row make a longer one.
    """
    cdef Py_ssize_t k
    cdef Jump first, second
    cdef int parent
    cdef bint equal
    for k in range(count - 1, -1, -1):
        if seams[k].weight < INFINITY:
            parent = members[seams[k].second].parent
            first = jumps[parent]
            second = jumps[first.target]
            equal = first.depth - second.depth == second.depth - jumps[second.target].depth
            jumps[seams[k].second] = Jump(second.target if equal else parent, first.depth + 1)
