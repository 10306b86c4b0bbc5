"""The weight at which the ends of each link become strongly connected.

This is the divide and conquer of R. E. Tarjan, "An improved algorithm for hierarchical clustering
using strong components" (1983): find the strong components at a middle weight, then treat the
links inside them and the links between them separately. It takes O(m log m) time.

Before each division, the links that hang off the graph as trees are peeled away: such a link
closes no cycle but its own. That settles most of a spanning tree in the first few rounds.
"""

cimport cython
from libc.limits cimport INT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from _fuzzyext.graph.sets cimport separate
from _fuzzyext.graph.sorting cimport Keyed, sort_alone
from _fuzzyext.simd.vector cimport lowest_bit

cdef enum:
    SAMPLE = 15  # weights, whose median divides a part evenly enough
    FEW_LINKS = 192  # a part with more seldom has few enough vertices for `sweep`
    DEPTH = 64  # the smaller part always goes first
    CHECK_EVERY = 1 << 18  # steps: a few milliseconds


@cython.final
cdef class Decomposition:
    """One worker's space, for parts of up to `count` links between points below `size`."""

    def __init__(self, Team team, int worker, Py_ssize_t size, Py_ssize_t count):
        self.arena, self.team, self.worker, self.out = Arena(), team, worker, Links()
        self.vertex_of = <int*>self.arena.take(size, sizeof(int))
        self.point_of = <int*>self.arena.take(size + 1, sizeof(int))
        self.stubs = <Stub*>self.arena.take(size + 1, sizeof(Stub))
        self.first_arc = <unsigned*>self.arena.take(size + 1, sizeof(unsigned))
        self.low = <int*>self.arena.take(size, sizeof(int))
        self.heads = <int*>self.arena.take(2 * count, sizeof(int))
        self.stack = <int*>self.arena.take(size + 1, sizeof(int))
        self.frames = <Frame*>self.arena.take(size, sizeof(Frame))
        separate(self.vertex_of, size)

    cdef inline int step(self) except -1 nogil:
        self.steps += 1
        return self.team.check(self.worker) if self.steps & CHECK_EVERY - 1 == 0 else 0

    cdef int solve(self, Part whole) except -1 nogil:
        cdef Part pending[DEPTH]
        cdef int depth = 1
        pending[0] = whole
        while depth:
            depth -= 1
            depth += self.halve(pending[depth], pending + depth)
        return 0

    cdef int halve(self, Part part, Part* halves) except -1 nogil:
        """Settles the part and returns 0, or writes its halves, the larger first, and returns 2."""
        cdef Link* links = part.links
        cdef Py_ssize_t k, inside, between
        cdef int vertices = self.number_vertices(links, part.count)
        part.count = self.peel(links, part.count, vertices)
        if part.count <= FEW_LINKS and self.sweep(part, vertices):
            return 0
        cdef double middle = middle_weight(part)
        if middle == part.high:
            for k in range(part.count):
                self.emit(links[k], part.high)
            return 0
        self.list_arcs(links, part.count, vertices, middle)
        self.find_components(vertices)
        self.divide(links, part.count, middle, &inside, &between)
        halves[inside < between] = Part(links, inside, part.low, middle)
        halves[inside >= between] = Part(links + inside, between, middle, part.high)
        return 2

    cdef inline int emit(self, Link link, double weight) except -1 nogil:
        cdef int tail = self.point_of[link.tail], head = self.point_of[link.head]
        return self.out.append(Link(weight, weight, tail, head))

    cdef int number_vertices(self, Link* links, Py_ssize_t count) except -1 nogil:
        """Rewrites the links' ends as small numbers, counts their links, and counts them."""
        cdef Py_ssize_t k
        cdef int vertices = 0
        for k in range(count):
            self.step()
            links[k].tail = self.attach(links[k].tail, <unsigned>k, &vertices)
            links[k].head = self.attach(links[k].head, <unsigned>k, &vertices)
        for k in range(vertices):
            self.vertex_of[self.point_of[k]] = -1
        return vertices

    cdef inline int attach(self, int point, unsigned link, int* vertices) noexcept nogil:
        cdef int known = self.vertex_of[point]
        cdef int vertex = vertices[0] if known < 0 else known
        self.point_of[vertices[0]], self.stubs[vertices[0]] = point, Stub(0, 0)
        vertices[0] += known < 0
        self.vertex_of[point] = vertex
        self.stubs[vertex].degree += 1
        self.stubs[vertex].links ^= link
        return vertex

    cdef Py_ssize_t peel(self, Link* links, Py_ssize_t count, int vertices) except -1 nogil:
        """Settles the links that hang off as trees, and returns how many others are left."""
        cdef Py_ssize_t k, queued = 0, taken = 0, left = 0
        cdef int vertex, other
        cdef Link* link
        for vertex in range(vertices):
            self.stack[queued] = vertex
            queued += self.stubs[vertex].degree == 1
        while taken < queued:
            self.step()
            vertex = self.stack[taken]
            taken += 1
            if self.stubs[vertex].degree:
                link = links + self.stubs[vertex].links
                other = link.tail ^ link.head ^ vertex
                self.emit(link[0], link.weight)
                link.tail, self.stubs[vertex].degree = -1, 0
                self.stubs[other].degree -= 1
                self.stubs[other].links ^= self.stubs[vertex].links
                self.stack[queued] = other
                queued += self.stubs[other].degree == 1
        for k in range(count):
            links[left] = links[k]
            left += links[k].tail >= 0
        return left

    cdef int sweep(self, Part part, int vertices) except -1 nogil:
        """Settles a part of up to 64 vertices by adding its arcs in order; returns 0 for a larger.

        What each vertex reaches then fits in one word.
        """
        cdef const Link* links = part.links
        cdef Keyed arcs[2 * FEW_LINKS]
        cdef Keyed spare[2 * FEW_LINKS]
        cdef uint64_t reach[64]
        cdef int points[65]
        cdef int* bit_of = self.low
        cdef Py_ssize_t k, count = 0
        cdef int v, tail, head, size = 0
        cdef uint64_t beyond, cycle, absorbed = 0
        cdef double weight
        for v in range(vertices):
            bit_of[v], points[size] = size, self.point_of[v]
            size += self.stubs[v].degree > 0
            if size > 64:
                return 0
        for k in range(part.count):
            tail, head = bit_of[links[k].tail], bit_of[links[k].head]
            arcs[count] = Keyed(max(links[k].early, part.low), tail, head)
            arcs[count + 1] = Keyed(max(links[k].weight, part.low), head, tail)
            count += 1 + (links[k].weight <= part.high and links[k].weight < INFINITY)
        sort_alone(arcs, spare, count)
        for v in range(size):
            reach[v] = <uint64_t>1 << v
        for k in range(count):
            weight, tail, head = arcs[k].weight, arcs[k].first, arcs[k].second
            if reach[tail] >> head & 1:
                continue
            beyond = reach[head]
            for v in range(size):
                reach[v] |= beyond & -(reach[v] >> tail & 1)
            # A cycle has closed if the head reaches the tail. One vertex stands for each class.
            cycle = beyond & ~absorbed & -(beyond >> tail & 1)
            head = -1
            while cycle:
                v = lowest_bit(cycle)
                cycle &= cycle - 1
                if not reach[v] >> tail & 1:
                    continue
                if head >= 0:
                    self.out.append(Link(weight, weight, points[head], points[v]))
                    absorbed |= <uint64_t>1 << v
                head = v
        return 1

    cdef int list_arcs(
        self, const Link* links, Py_ssize_t count, int vertices, double weight
    ) except -1 nogil:
        """Groups by tail the heads of the arcs that are present at this weight."""
        cdef unsigned* first = self.first_arc
        cdef Py_ssize_t k
        for k in range(vertices + 1):
            first[k] = 0
        for k in range(count):
            first[links[k].tail] += links[k].early <= weight
            first[links[k].head] += links[k].weight <= weight
        for k in range(vertices):
            first[k + 1] += first[k]
        for k in range(count):
            self.step()
            if links[k].early <= weight:
                first[links[k].tail] -= 1
                self.heads[first[links[k].tail]] = links[k].head
                if links[k].weight <= weight:
                    first[links[k].head] -= 1
                    self.heads[first[links[k].head]] = links[k].tail
        return 0

    cdef int find_components(self, int vertices) except -1 nogil:
        """Tarjan's search. Leaves INT_MAX minus its component's root in each vertex's `low`."""
        cdef int* low = self.low
        cdef int root, head, numbered = 0, stacked = 0, depth
        cdef Frame frame
        separate(low, vertices)
        for root in range(vertices):
            if low[root] >= 0:
                continue
            frame, depth = Frame(root, numbered, self.first_arc[root]), 0
            low[root], numbered = numbered, numbered + 1
            while True:
                self.step()
                if frame.next_arc < self.first_arc[frame.vertex + 1]:
                    head = self.heads[frame.next_arc]
                    if low[head] < 0:
                        self.frames[depth], depth = frame, depth + 1
                        frame = Frame(head, numbered, self.first_arc[head])
                        low[head], numbered = numbered, numbered + 1
                    else:
                        low[frame.vertex] = min(low[frame.vertex], low[head])
                        frame.next_arc += 1
                    continue
                if low[frame.vertex] < frame.number:
                    self.stack[stacked], stacked = frame.vertex, stacked + 1
                else:
                    low[frame.vertex] = INT_MAX - frame.vertex
                    while stacked and low[self.stack[stacked - 1]] >= frame.number:
                        stacked -= 1
                        low[self.stack[stacked]] = INT_MAX - frame.vertex
                if not depth:
                    break
                depth -= 1
                frame = self.frames[depth]
        return 0

    cdef int divide(
        self, Link* links, Py_ssize_t count, double middle, Py_ssize_t* inside, Py_ssize_t* between
    ) except -1 nogil:
        """Moves the links inside components to the front, followed by those between them.

        Ends are points again: in the second kind, one point for a whole component.
        """
        cdef Py_ssize_t k, front = 0, kept = 0
        cdef int a, b
        cdef Link link
        for k in range(count):
            self.step()
            link = links[k]
            a, b = INT_MAX - self.low[link.tail], INT_MAX - self.low[link.head]
            if a != b:
                links[kept] = Link(link.weight, link.early, self.point_of[a], self.point_of[b])
                kept += 1
            elif link.early <= middle:
                links[kept] = links[front]
                links[front] = Link(
                    link.weight, link.early, self.point_of[link.tail], self.point_of[link.head]
                )
                front, kept = front + 1, kept + 1
        inside[0], between[0] = front, kept - front
        return 0


cdef double middle_weight(Part part) noexcept nogil:
    """About the median of the weights strictly inside the part's range; `high` if there is none."""
    cdef double sample[SAMPLE]
    cdef double weight
    cdef Py_ssize_t k, at, size = 0, weights = 2 * part.count
    cdef Py_ssize_t first = 0, stride = weights // SAMPLE | 1
    while size < SAMPLE // 2 and first < stride:
        k = first
        while k < weights and size < SAMPLE:
            weight = part.links[k // 2].weight if k % 2 else part.links[k // 2].early
            if part.low < weight < part.high:
                at, size = size, size + 1
                while at and sample[at - 1] > weight:
                    sample[at] = sample[at - 1]
                    at -= 1
                sample[at] = weight
            k += stride
        first += 1
    return sample[size // 2] if size else part.high
