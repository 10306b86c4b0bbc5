"""Centroid, median and Ward linkage from the classes' centres, in linear memory."""

from libc.math cimport INFINITY

from _fuzzyext.linkage.updates cimport lightness_of, union_of
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport lane_of
from _fuzzyext.simd.metric cimport PANEL, panels_for

cdef enum:
    SPARSENESS = 16  # a scan closes its gaps when about one slot in this many is empty
    SHARED = 36000  # the fewest coordinates in a scan that is worth sharing among threads


cdef class Centres(Classes):
    """Keeps each living class in a slot. A subclass arranges the slots and searches them."""

    cdef int load(
        self, const double[:, ::1] rows, weights, Rule rule, Py_ssize_t slots, Team team
    ) except -1:
        cdef Py_ssize_t slot, k, features = rows.shape[1]
        self.open(rows.shape[0], weights, team)
        self.rule, self.panels = rule, self.new_panels(slots, features)
        self.node_in = <int32_t*>self.arena.take(panels_for(slots) * PANEL, sizeof(int32_t))
        self.slot_of = <int32_t*>self.arena.take(2 * self.n, sizeof(int32_t))
        with nogil:
            for slot in range(self.n):
                for k in range(features):
                    self.panels.coarse[lane_of(slot, features) + k * PANEL] = rows[slot, k]
                self.occupy(slot, slot)
            for slot in range(self.n, panels_for(slots) * PANEL):
                self.vacate(slot)
        return 0

    cdef CentrePanels new_panels(self, Py_ssize_t slots, Py_ssize_t features) except *:
        slots = panels_for(slots) * PANEL
        return CentrePanels(
            <double*>self.arena.zeros(slots * features, sizeof(double)),
            <double*>self.arena.zeros(slots * features, sizeof(double)),
            <double*>self.arena.zeros(slots, sizeof(double)),
            features,
        )

    cdef void occupy(self, Py_ssize_t slot, int32_t node) noexcept nogil:
        self.node_in[slot], self.slot_of[node] = node, slot
        self.panels.lightness[slot] = lightness_of(self.rule, self.size[node])

    cdef void vacate(self, Py_ssize_t slot) noexcept nogil:
        self.node_in[slot] = -1
        self.panels.coarse[lane_of(slot, self.panels.features)] = INFINITY

    cdef void copy(
        self, const CentrePanels* source, Py_ssize_t origin, Py_ssize_t slot, int32_t node
    ) noexcept nogil:
        cdef Py_ssize_t k, features = source.features
        cdef Py_ssize_t old = lane_of(origin, features), new = lane_of(slot, features)
        for k in range(features):
            self.panels.coarse[new + k * PANEL] = source.coarse[old + k * PANEL]
            self.panels.fine[new + k * PANEL] = source.fine[old + k * PANEL]
        self.occupy(slot, node)

    cdef Py_ssize_t unite(self, Candidate pair, int32_t node) noexcept nogil:
        """Puts the union in the slot of the larger class. Returns the slot that is now empty."""
        cdef int32_t large = pair.node, small = pair.partner
        if self.size[large] < self.size[small]:
            large, small = small, large
        cdef double share = union_of(self.rule, pair.cost, self.size[large], self.size[small]).share
        cdef double* coarse = self.panels.coarse
        cdef double* fine = self.panels.fine
        cdef double step, total, taken
        cdef Py_ssize_t _k, features = self.panels.features
        cdef Py_ssize_t a = lane_of(self.slot_of[large], features)
        cdef Py_ssize_t b = lane_of(self.slot_of[small], features)
        for _k in range(features):
            step = fine[a] + share * ((coarse[b] - coarse[a]) + (fine[b] - fine[a]))
            # Knuth's two-sum: `fine` becomes exactly what rounding drops from `total`.
            total = coarse[a] + step
            taken = total - coarse[a]
            fine[a] = (coarse[a] - (total - taken)) + (step - taken)
            coarse[a] = total
            a, b = a + PANEL, b + PANEL
        self.occupy(self.slot_of[large], node)
        self.vacate(self.slot_of[small])
        return self.slot_of[small]

    cdef Nearest as_node(self, Nearest slot) noexcept nogil:
        return Nearest(slot.cost, self.node_in[slot.index] if slot.index >= 0 else -1)

    cdef Nearest nearest_to(self, Py_ssize_t slot) noexcept nogil:
        """The slot of the cheapest partner, found on this thread alone."""
        return Nearest(INFINITY, -1)

    cdef Candidate first_candidate(self, Py_ssize_t slot) noexcept nogil:
        cdef Nearest found = self.as_node(self.nearest_to(slot))
        return Candidate(found.cost, self.node_in[slot], found.index)


cdef class Scanned(Centres):
    """Slots in order of age, each search a scan of the earlier ones."""

    cdef Py_ssize_t used
    cdef Py_ssize_t leaves  # the slots that hold a leaf or nothing, and so no fine part
    cdef Py_ssize_t seeker  # the slot of the current search

    cdef Nearest scan(self, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Its own panel goes first, or on sorted rows each slot would improve on the last."""
        cdef Nearest found = Nearest(INFINITY, -1)
        cdef Py_ssize_t own = slot // PANEL, plain = min(self.leaves // PANEL, stop)
        kernels().linkage.nearest_centre(&self.panels, slot, own, own, own + 1, &found)
        kernels().linkage.nearest_centre(&self.panels, slot, start, plain, stop, &found)
        return found

    cdef Nearest nearest_to(self, Py_ssize_t slot) noexcept nogil:
        return self.scan(slot, 0, slot // PANEL)

    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        return self.as_node(self.scan(self.seeker, start, stop))

    cdef int search(self, int32_t node, Nearest* nearest) except -1 nogil:
        self.seeker = self.slot_of[node]
        cdef Py_ssize_t parts = 2 * self.seeker * self.panels.features // SHARED
        return self.share(self.seeker // PANEL, min(parts, self.runners), nearest)

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        self.unite(pair, node)
        cdef Py_ssize_t slot = self.slot_of[node]
        self.copy(&self.panels, slot, self.used, node)
        self.vacate(slot)
        self.used += 1
        if self.used - self.living() > self.living() // SPARSENESS + PANEL:
            self.close_gaps()
        return self.search(node, nearest)

    cdef void close_gaps(self) noexcept nogil:
        cdef Py_ssize_t slot, filled = 0
        self.leaves = 0
        for slot in range(self.used):
            if self.node_in[slot] >= 0:
                self.leaves += self.node_in[slot] < self.n
                self.copy(&self.panels, slot, filled, self.node_in[slot])
                filled += 1
        for slot in range(filled, self.used):
            self.vacate(slot)
        self.used = filled


def by_scan(const double[:, ::1] rows, Rule rule, weights, call):
    """The linkage matrix, with costs for heights."""
    cdef Scanned classes = Scanned()
    cdef Py_ssize_t n = rows.shape[0]
    cdef Team team = Team(call, 0.03 * n * n * rows.shape[1])
    classes.load(rows, weights, rule, n + n // SPARSENESS + PANEL, team)
    classes.used = classes.leaves = n
    classes.merge_in_order(n * rows.shape[1] >= 2 * SHARED)
    return classes.matrix
