"""The arcs that a forest does not make redundant.

An arc matters only if its ends are in different classes of the forest at the arc's own weight,
and of the arcs between the same two classes only the lightest: at that weight and above, it
leads wherever the others do.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport calloc, free

from _fuzzyext.graph.kruskal cimport Member
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.simd.vector cimport prefetch

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL

# A link of the batch, and the classes that its ends have been traced to so far.
ctypedef struct Climb:
    double weight
    int a, b
    Py_ssize_t link


cdef inline int step_up(const Member* members, int name, double weight) noexcept nogil:
    return name ^ (name ^ members[name].parent) & -<int>(members[name].joins <= weight)


cdef inline const Member* next_to_join(const Member* members, int a, int b) noexcept nogil:
    return members + (b ^ (a ^ b) & -<int>(members[a].joins <= members[b].joins))


@cython.final
cdef class Band:
    def __init__(self, Forest forest, bint directed, Py_ssize_t expected=0):
        self.forest, self.directed = forest, directed
        # Links in the order of another table's slots would pile up under the same hash.
        self.salt = (2 * expected + 1) * GOLDEN
        self.grow(max(expected * 3 // 2 + 2, 64))

    def __dealloc__(self):
        free(self.entries)

    cdef Entry* entry(self, int tail_class, int head_class) noexcept nogil:
        """The slot of two different classes. If it is empty, its `classes` is 0."""
        if not self.directed and tail_class > head_class:
            tail_class, head_class = head_class, tail_class
        cdef uint64_t classes = <uint64_t>tail_class << 32 | <uint64_t>head_class
        cdef uint64_t mixed = classes * GOLDEN
        cdef Py_ssize_t slot = ((mixed ^ mixed >> 32) * self.salt >> 32) * self.capacity >> 32
        while self.entries[slot].classes and self.entries[slot].classes != classes:
            slot = slot + 1 if slot + 1 < self.capacity else 0
        return self.entries + slot

    cdef int grow(self, Py_ssize_t capacity) except -1 nogil:
        cdef Entry* old = self.entries
        cdef Py_ssize_t slot, size = self.capacity
        cdef Entry* entries = <Entry*>calloc(capacity, sizeof(Entry))
        if not entries:
            with gil:
                raise MemoryError(f"cannot allocate {capacity * sizeof(Entry):,} bytes of arcs")
        self.entries, self.capacity = entries, capacity
        for slot in range(size):
            if old[slot].classes:
                self.entry(old[slot].classes >> 32, old[slot].classes & 0x7FFFFFFF)[0] = old[slot]
        free(old)
        return 0

    cdef bint wants(self, int tail, int head, double weight) noexcept nogil:
        """Whether an arc of this weight or more could be kept."""
        cdef int a = self.forest.class_at(tail, weight), b = self.forest.class_at(head, weight)
        if a == b:
            return False
        cdef Entry* entry = self.entry(a, b)
        return not entry.classes or weight < entry.forth

    cdef int put(self, int a, int b, int tail, int head, double forth, double back) except -1 nogil:
        """Keeps an arc between the different classes a and b, if it is their lightest so far."""
        cdef Entry* entry = self.entry(a, b)
        if not entry.classes:
            if not self.directed and a > b:
                a, b = b, a
            entry[0] = Entry(<uint64_t>a << 32 | <uint64_t>b, forth, back, tail, head)
            self.count += 1
            if 3 * self.count > 2 * self.capacity:
                self.grow(2 * self.capacity)
        elif forth < entry.forth:
            entry[0] = Entry(entry.classes, forth, back, tail, head)
        return 0

    cdef int flush(self) except -1 nogil:
        """Finds the classes of the whole batch a step at a time, so that no branch is a guess."""
        cdef const Member* members = self.forest.members
        cdef Climb climbing[BATCH]
        cdef Climb apart[BATCH]
        cdef Py_ssize_t k, still, left = self.waiting, found = 0
        cdef Climb at
        cdef int a, b
        cdef bint moved
        self.waiting = 0
        for k in range(left):
            climbing[k] = Climb(self.batch[k].early, self.batch[k].tail, self.batch[k].head, k)
        while left:
            still = 0
            for k in range(left):
                at = climbing[k]
                a, b = step_up(members, at.a, at.weight), step_up(members, at.b, at.weight)
                moved = ((a ^ at.a) | (b ^ at.b)) != 0
                climbing[still] = apart[found] = Climb(at.weight, a, b, at.link)
                still += (a != b) & moved
                found += (a != b) & (not moved)
            left = still
        for k in range(found):
            prefetch(self.forest.links.items + next_to_join(members, apart[k].a, apart[k].b).link)
        for k in range(found):
            self.settle(self.batch + apart[k].link, apart[k].a, apart[k].b)
        return 0

    cdef int settle(self, const Link* link, int a, int b) except -1 nogil:
        """Takes a link whose early arc joins the different classes a and b."""
        cdef const Member* first = next_to_join(self.forest.members, a, b)
        cdef const Link* own = self.forest.links.items + first.link
        # The forest's own links come by again, and it holds their early arcs already.
        if first.joins == link.weight < INFINITY:
            if own.tail == link.tail and own.head == link.head and own.early == link.early:
                return 0
        self.put(a, b, link.tail, link.head, link.early, link.weight)
        if self.directed and link.weight < INFINITY:
            a, b = self.forest.class_at(a, link.weight), self.forest.class_at(b, link.weight)
            if a != b:
                self.put(b, a, link.head, link.tail, link.weight, link.early)
        return 0

    cdef double reach(self, int tail, int head) noexcept nogil:
        """A weight from which the forest and the band are known to lead from tail to head."""
        cdef double weight = 0, best = INFINITY
        cdef Entry* entry
        while tail != head and weight < best:
            entry = self.entry(tail, head)
            if entry.classes:
                best = min(best, max(entry.forth, weight))
            weight = self.forest.climb(&tail, &head)
        return min(best, weight)

    cdef int export(self, Links out) except -1:
        """Appends the arcs as links, each link once."""
        cdef Py_ssize_t slot
        cdef Entry arc
        cdef Entry* reverse
        self.flush()
        out.reserve(self.count)
        with nogil:
            for slot in range(self.capacity):
                heed_ctrl_c(slot)
                arc = self.entries[slot]
                if not arc.classes:
                    continue
                if self.directed and (
                    arc.back < arc.forth or arc.back == arc.forth and arc.head < arc.tail
                ):
                    reverse = self.entry(
                        self.forest.class_at(arc.head, arc.back),
                        self.forest.class_at(arc.tail, arc.back),
                    )
                    if not reverse.classes or reverse.tail != arc.head or reverse.head != arc.tail:
                        out.append(Link(arc.forth, arc.back, arc.head, arc.tail))
                else:
                    out.append(Link(arc.back, arc.forth, arc.tail, arc.head))
        return 0


def reduced(parts, Forest forest, Py_ssize_t expected):
    """The links of these lists that the forest does not make redundant: about `expected`."""
    cdef Band band = Band(forest, True, expected)
    cdef Links links, out = Links()
    cdef Py_ssize_t k
    for links in parts:
        with nogil:
            for k in range(links.count):
                heed_ctrl_c(k)
                band.offer(links.items[k])
    band.export(out)
    return out
