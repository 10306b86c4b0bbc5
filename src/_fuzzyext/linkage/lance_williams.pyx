"""Johnson's procedure on stored distances.

The caller's matrix is only read. Each merged class writes one row, its costs to the classes alive
at its birth, and never changes it. Among leaves a higher number counts as older, so the pairs in a
leaf's charge are its row of the condensed matrix.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memmove

from _fuzzyext.linkage.johnson cimport Classes
from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.linkage.updates cimport Rule, Union, squared, union_of, updated
from _fuzzyext.runtime.grid cimport row_start
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport Nearest
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    AHEAD = 128  # how many classes ahead a pass asks for memory
    CACHED = 400  # with fewer, asking costs more than it saves
    PART = 400  # the fewest classes worth handing to another thread
    PATIENCE = 4  # searches for each class; most data needs one or two

ctypedef struct Alive:
    const double* row
    int32_t column, node


cdef inline const double* entry(const Alive* alive, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """The cost between two places is in the newer one's row, at the older one's column."""
    return alive[b].row + alive[a].column if a < b else alive[a].row + alive[b].column


cdef inline void keep_cheaper(Nearest* best, double cost, const Alive* other) noexcept nogil:
    if cost < best.cost:
        best[0] = Nearest(cost, other.node)


cdef class Stored(Classes):
    cdef Alive* alive  # oldest first, so the leaves lead
    cdef Py_ssize_t count, leaves
    cdef double unit  # unless it is 0, the costs between leaves are their distances in it, squared
    cdef double* costs  # of a new class, by place in `alive`
    cdef double** free_rows
    cdef Py_ssize_t free_count

    cdef int read(self, distances, weights, double[:, ::1] spare_rows, call) except -1:
        cdef const double[::1] flat = distances.reshape(-1)
        cdef Py_ssize_t i, n = spare_rows.shape[1]
        cdef bint is_square = distances.ndim == 2
        self.open(n, weights, Team(call, 0.1 * n * n))
        self.count = self.leaves = n
        self.alive = <Alive*>self.arena.take(n, sizeof(Alive))
        self.costs = <double*>self.arena.take(n, sizeof(double))
        for i in range(n):
            self.alive[n - 1 - i] = Alive(&flat[0] + row_start(i, n, is_square) - i - 1, i, i)
        self.free_count = spare_rows.shape[0]
        self.free_rows = <double**>self.arena.take(self.free_count, sizeof(double*))
        for i in range(self.free_count):
            self.free_rows[self.free_count - 1 - i] = &spare_rows[i, 0]
        return 0

    cdef Candidate first_candidate(self, Py_ssize_t leaf) noexcept nogil:
        cdef Py_ssize_t later = self.n - 1 - leaf
        cdef Nearest found = kernels().linkage.least(self.alive[later].row + leaf + 1, later, NULL)
        if self.unit:
            found.cost = squared(found.cost, self.unit)
        return Candidate(found.cost, leaf, leaf + 1 + found.index)

    cdef Py_ssize_t place_of(self, int32_t node) noexcept nogil:
        cdef bint leaf = node < self.n
        cdef Py_ssize_t middle, low = 0 if leaf else self.leaves
        cdef Py_ssize_t high = self.leaves if leaf else self.count
        while True:
            middle = (low + high) // 2
            if self.alive[middle].node == node:
                return middle
            if (self.alive[middle].node > node) == leaf:
                low = middle + 1
            else:
                high = middle

    cdef inline double cost(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        cdef double value = entry(self.alive, a, b)[0]
        return squared(value, self.unit) if self.unit and max(a, b) < self.leaves else value

    cdef int search(self, int32_t node, Nearest* nearest) except -1 nogil:
        cdef Py_ssize_t place = self.place_of(node)
        nearest[0] = self.cheapest(place, place)
        return 0

    cdef Nearest cheapest(self, Py_ssize_t place, Py_ssize_t stop) noexcept nogil:
        """The nearest class among those before `stop`."""
        cdef Nearest best = Nearest(INFINITY, -1)
        cdef Py_ssize_t other
        for other in range(stop):
            if other + AHEAD < stop:
                prefetch(entry(self.alive, place, other + AHEAD))
            if other != place:
                keep_cheaper(&best, self.cost(place, other), &self.alive[other])
        return best

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        cdef Py_ssize_t k, newer = self.place_of(pair.node), older = self.place_of(pair.partner)
        cdef int32_t column = min(self.alive[older].column, self.alive[newer].column)
        self.measure(pair, newer, older, nearest)
        self.release(older)
        self.release(newer)
        self.free_count -= 1
        cdef double* row = self.free_rows[self.free_count]
        self.costs[older] = self.costs[newer] = 0
        for k in range(self.count):
            row[self.alive[k].column] = self.costs[k]
        self.remove(newer)
        self.remove(older)
        self.alive[self.count] = Alive(row, column, node)
        self.count += 1
        return 0

    cdef void release(self, Py_ssize_t place) noexcept nogil:
        if place >= self.leaves:
            self.free_rows[self.free_count] = <double*>self.alive[place].row
            self.free_count += 1

    cdef void remove(self, Py_ssize_t place) noexcept nogil:
        self.leaves -= place < self.leaves
        self.count -= 1
        memmove(self.alive + place, self.alive + place + 1, (self.count - place) * sizeof(Alive))

    cdef int measure(
        self, Candidate pair, Py_ssize_t newer, Py_ssize_t older, Nearest* nearest
    ) except -1 nogil:
        """Fills `costs` for the union of the pair, and finds its nearest."""
        raise NotImplementedError


cdef class Updated(Stored):
    """Costs by a rule's formula."""

    cdef Rule rule
    cdef Union joined  # the merge under way
    cdef Py_ssize_t large, small  # the places of its parts

    def __init__(self, distances, weights, Rule rule, double unit, spare_rows, call):
        self.read(distances, weights, spare_rows, call)
        self.rule, self.unit = rule, unit

    cdef int measure(
        self, Candidate pair, Py_ssize_t newer, Py_ssize_t older, Nearest* nearest
    ) except -1 nogil:
        cdef double large = self.size[pair.node], small = self.size[pair.partner]
        self.large, self.small = (newer, older) if large >= small else (older, newer)
        self.joined = union_of(self.rule, pair.cost, max(large, small), min(large, small))
        return self.share(self.count, self.count // PART, nearest)

    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef const Alive* alive = self.alive
        cdef Py_ssize_t k, large = self.large, small = self.small
        cdef Union joined = self.joined
        cdef Nearest best = Nearest(INFINITY, -1)
        cdef Py_ssize_t ahead = AHEAD if self.count > CACHED else 0
        for k in range(start - ahead, stop):
            if ahead and k + AHEAD < stop:
                prefetch(entry(alive, large, k + AHEAD))
                prefetch(entry(alive, small, k + AHEAD))
            if k >= start and k != large and k != small:
                self.costs[k] = updated(
                    self.rule, joined, self.cost(large, k), self.cost(small, k),
                    self.size[alive[k].node],
                )
                keep_cheaper(&best, self.costs[k], &alive[k])
        return best

    cdef int follow_chains(self) except -1:
        """Merges the rest out of order, in quadratic time whatever the costs.

        A chain goes from each class to its nearest until two are each other's.
        """
        cdef int32_t* chain = <int32_t*>self.arena.take(self.n, sizeof(int32_t))
        cdef Py_ssize_t tip, back, length = 0
        cdef Nearest found
        with nogil:
            while self.count > 1:
                self.team.check(0)
                if length == 0:
                    chain[0], length = self.alive[0].node, 1
                tip = self.place_of(chain[length - 1])
                back = self.place_of(chain[max(length - 2, 0)])
                found = self.cheapest(tip, self.count)
                if length == 1 or found.cost < self.cost(tip, back):
                    chain[length] = found.index
                    length += 1
                else:
                    tip, back = max(tip, back), min(tip, back)
                    self.merge(
                        Candidate(found.cost, self.alive[tip].node, self.alive[back].node), &found
                    )
                    length -= 2
        return 0


cdef class Measured(Stored):
    """Costs from a Python function."""

    cdef object function

    cdef int measure(
        self, Candidate pair, Py_ssize_t newer, Py_ssize_t older, Nearest* nearest
    ) except -1 nogil:
        cdef Py_ssize_t place
        nearest[0] = Nearest(INFINITY, -1)
        with gil:
            places = [place for place in range(self.count) if place != newer and place != older]
            others = [self.alive[place].node for place in places]
            for place, cost in zip(places, self.function(pair.partner, pair.node, others)):
                self.costs[place] = cost
                keep_cheaper(nearest, cost, &self.alive[place])
        return 0


# These return linkage matrices with costs for heights. `spare_rows` is n // 2 by n; only as many
# are touched as merged classes are alive at once.

def by_rule(distances, weights, Rule rule, double unit, spare_rows, call):
    cdef Updated classes = Updated(distances, weights, rule, unit, spare_rows, call)
    classes.merge_in_order(classes.n > 4 * PART)
    return classes.matrix


def merge_rest(costs, sizes, Rule rule, spare_rows, call):
    """Goes on from `merge_mutual_pairs`, and like it leaves the rows unsorted."""
    cdef Updated classes = Updated(costs, sizes, rule, 0, spare_rows, call)
    classes.merge_in_order(classes.n > 4 * PART, PATIENCE * classes.n)
    classes.follow_chains()
    return classes.matrix


def by_function(distances, function, spare_rows, call):
    cdef Measured classes = Measured()
    classes.read(distances, None, spare_rows, call)
    classes.function = function
    classes.merge_in_order(False)
    return classes.matrix
