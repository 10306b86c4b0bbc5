"""The arcs that a forest does not make redundant.

An arc matters only if its ends are in different classes of the forest at the arc's own weight,
and of the arcs between the same two classes only the lightest: at that weight and above, it
leads wherever the others do. Of tied arcs it keeps the first that was offered.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport calloc, free

from _fuzzyext.graph.kruskal cimport Member
from _fuzzyext.runtime.signals cimport heed_ctrl_c

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL  # 2⁶⁴ over the golden ratio, which mixes bits well

cdef enum:
    SUPERSEDED = -1
    FEWEST_SLOTS = 64  # spares a small band its first doublings

# A link of the batch, and the classes that its ends have been traced to so far.
ctypedef struct Climb:
    double weight
    int a, b
    Py_ssize_t link


cdef inline uint64_t key_of(int tail_class, int head_class, bint directed) noexcept nogil:
    if not directed and tail_class > head_class:
        tail_class, head_class = head_class, tail_class
    return <uint64_t>tail_class << 32 | <uint64_t>head_class


cdef inline int step_up(const Member* members, int name, double weight) noexcept nogil:
    return name ^ (name ^ members[name].parent) & -<int>(members[name].joins <= weight)


cdef inline const Member* next_to_join(const Member* members, int a, int b) noexcept nogil:
    return members + (b ^ (a ^ b) & -<int>(members[a].joins <= members[b].joins))


@cython.final
cdef class Band:
    def __init__(self, Forest forest, bint directed, Py_ssize_t expected=0, Band known=None):
        self.known = known
        self.forest, self.directed, self.taken = forest, directed, Links()
        self.grow(max(expected * 3 // 2 + 2, FEWEST_SLOTS))

    def __dealloc__(self):
        free(self.entries)

    cdef Entry* entry(self, int tail_class, int head_class) noexcept nogil:
        """The slot of two different classes. If it is empty, its `classes` is 0."""
        cdef uint64_t classes = key_of(tail_class, head_class, self.directed)
        cdef uint64_t mixed = classes * GOLDEN
        cdef Py_ssize_t slot = ((mixed ^ mixed >> 32) * GOLDEN >> 32) * self.capacity >> 32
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
        return a != b and weight < self.lightest(a, b)

    cdef int put(self, int a, int b, double weight, bint reverse) except -1 nogil:
        """Whether an arc of the link to be taken next is the lightest from class a to class b.

        If so, it is entered. The classes differ.
        """
        if self.known is not None and weight >= self.known.lightest(a, b):
            return False
        if 3 * self.filled > 2 * self.capacity:
            self.grow(2 * self.capacity)
        cdef Entry* entry = self.entry(a, b)
        if entry.classes and weight >= self.weight(entry):
            return False
        self.filled += not entry.classes
        entry[0] = Entry(key_of(a, b, self.directed), 2 * self.taken.count + reverse)
        return True

    cdef int flush(self) except -1 nogil:
        """Finds the classes of the whole batch a step at a time, so that no branch is a guess."""
        cdef const Member* members = self.forest.members
        cdef Climb climbing[BATCH]
        cdef Climb reached[BATCH]  # by link
        cdef Py_ssize_t k, still, found = 0, left = self.waiting, count = self.waiting
        cdef Climb at
        cdef int a, b
        self.waiting = 0
        for k in range(left):
            climbing[k] = Climb(self.batch[k].early, self.batch[k].tail, self.batch[k].head, k)
        while left:
            still = 0
            for k in range(left):
                at = climbing[k]
                a, b = step_up(members, at.a, at.weight), step_up(members, at.b, at.weight)
                climbing[still] = reached[at.link] = Climb(at.weight, a, b, at.link)
                still += (a != b) & ((a != at.a) | (b != at.b))
            left = still
        for k in range(count):
            reached[found] = reached[k]
            found += reached[k].a != reached[k].b
        for k in range(found):
            self.settle(self.batch + reached[k].link, reached[k].a, reached[k].b)
        return 0

    cdef int settle(self, const Link* link, int a, int b) except -1 nogil:
        """Takes a link whose early arc joins the different classes a and b."""
        cdef const Member* first = next_to_join(self.forest.members, a, b)
        cdef const Link* own = self.forest.links.items + first.link
        # The forest's own links come by again, and it holds their early arcs already.
        if first.joins == link.weight < INFINITY:
            if own.tail == link.tail and own.head == link.head and own.early == link.early:
                return 0
        cdef bint lightest = self.put(a, b, link.early, False)
        if self.directed and link.weight < INFINITY:
            a, b = self.forest.class_at(a, link.weight), self.forest.class_at(b, link.weight)
            if a != b:
                lightest |= self.put(b, a, link.weight, True)
        return self.taken.append(link[0]) if lightest else 0

    cdef inline double lightest(self, int tail_class, int head_class) noexcept nogil:
        cdef Entry* entry = self.entry(tail_class, head_class)
        cdef double weight = self.weight(entry) if entry.classes else INFINITY
        if self.known is None:
            return weight
        entry = self.known.entry(tail_class, head_class)
        return min(weight, self.known.weight(entry)) if entry.classes else weight

    cdef Passage passage(self, int a, int b, double floor) noexcept nogil:
        """Between two points, through the forest and one arc that was flushed.

        To save time, it looks for no arcs between classes that end at `floor` or below.
        """
        cdef const Member* members = self.forest.members
        cdef Passage best = Passage(INFINITY, INFINITY)
        cdef double forth, back, weight = 0
        while a != b and weight < max(best.forth, best.back):
            if min(members[a].joins, members[b].joins) > floor:
                forth = self.lightest(a, b)
                back = self.lightest(b, a) if self.directed else forth
                best = Passage(
                    min(best.forth, max(forth, weight)), min(best.back, max(back, weight))
                )
            weight = self.forest.climb(&a, &b)
        return Passage(min(best.forth, weight), min(best.back, weight))

    cdef int close(self) except -1:
        """Ends the offers, and marks the links that have no lightest arc any more."""
        self.flush()
        cdef unsigned char[::1] holds = bytearray(self.taken.count)
        cdef Py_ssize_t k
        with nogil:
            for k in range(self.capacity):
                heed_ctrl_c(k)
                if self.entries[k].classes:
                    holds[self.entries[k].arc >> 1] = True
            for k in range(self.taken.count):
                if not holds[k]:
                    self.taken.items[k].tail = SUPERSEDED
        free(self.entries)
        self.entries = NULL
        return 0

    cdef int export(self, Links out, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """After `close`, appends those of a range of the taken links that still matter."""
        cdef Py_ssize_t k
        for k in range(start, stop):
            if self.taken.items[k].tail != SUPERSEDED:
                out.append(self.taken.items[k])
        return 0


def band_of(parts, Forest forest, bint directed, Py_ssize_t expected=0):
    """A band that was offered the links of these lists."""
    cdef Band band = Band(forest, directed, expected)
    cdef Links links
    cdef Py_ssize_t k
    for links in parts:
        with nogil:
            for k in range(links.count):
                heed_ctrl_c(k)
                band.offer(links.items[k])
    band.flush()
    return band


def reduced(parts, Forest forest, Py_ssize_t expected):
    """The links of these lists that the forest does not make redundant: about `expected`."""
    cdef Band band = band_of(parts, forest, True, expected)
    cdef Links out = Links()
    band.close()
    out.reserve(min(band.filled, band.taken.count))
    band.export(out, 0, band.taken.count)
    return out
