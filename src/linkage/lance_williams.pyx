"""Johnson's procedure on stored distances.

The caller's matrix is only read. Each merged class writes one row, its costs to the classes alive
at its birth, and never changes it. Among leaves a higher number counts as older, so the pairs in a
leaf's charge are its row of the condensed matrix.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memmove

from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.johnson cimport SURVEYED, Candidate, Classes
from fuzzyext._core.linkage_kernels cimport Nearest
from fuzzyext._core.threads cimport Team
from fuzzyext._core.updates cimport Rule, Union, row_start, square, union_of, updated
from fuzzyext._core.vector cimport prefetch

cdef enum:
    COLUMN_AHEAD = 128  # how many entries ahead a walk asks for memory
    ROW_AHEAD = 512
    PATIENCE = 4  # searches for each class; most data needs one or two

# The cost between two living classes is newer.row[older.column].
ctypedef struct Living:
    const double* row
    int32_t column, node


cdef class Stored(Classes):
    cdef Living* living  # oldest first, so the leaves lead
    cdef Py_ssize_t count, leaves
    cdef double unit  # unless it is 0, the costs between leaves are their distances in it, squared
    cdef double* costs  # of a new class, by place in `living`
    cdef double** free_rows
    cdef Py_ssize_t free_count

    cdef int read(self, distances, double[:, ::1] spare_rows, call) except -1:
        cdef const double[::1] flat = distances.reshape(-1)
        cdef Py_ssize_t i, n = spare_rows.shape[1]
        cdef bint is_square = distances.ndim == 2
        self.open(n, Team(call, 0.1 * n * n))
        self.count = self.leaves = n
        self.living = <Living*>self.arena.take(n, sizeof(Living))
        self.costs = <double*>self.arena.take(n, sizeof(double))
        for i in range(n):
            self.living[n - 1 - i] = Living(&flat[0] + row_start(i, n, is_square) - i - 1, i, i)
        self.free_count = spare_rows.shape[0]
        self.free_rows = <double**>self.arena.take(self.free_count, sizeof(double*))
        for i in range(self.free_count):
            self.free_rows[self.free_count - 1 - i] = &spare_rows[i, 0]
        return 0

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t leaf, later
        cdef Nearest found
        for leaf in range(task * SURVEYED, min((task + 1) * SURVEYED, self.n)):
            later = self.n - 1 - leaf
            found = kernels().linkage.least(self.living[later].row + leaf + 1, later, NULL)
            if self.unit:
                square(&found.cost, 1, self.unit, &found.cost)
            self.propose(leaf, Nearest(found.cost, leaf + 1 + found.index))
        return 0

    cdef Py_ssize_t place_of(self, int32_t node) noexcept nogil:
        cdef bint leaf = node < self.n
        cdef Py_ssize_t middle, low = 0 if leaf else self.leaves
        cdef Py_ssize_t high = self.leaves if leaf else self.count
        while True:
            middle = (low + high) // 2
            if self.living[middle].node == node:
                return middle
            if (self.living[middle].node > node) == leaf:
                low = middle + 1
            else:
                high = middle

    cdef Nearest nearest(self, int32_t node) noexcept nogil:
        cdef Py_ssize_t place = self.place_of(node)
        self.read_older(place, self.costs)
        cdef Nearest found = self.cheapest(place)
        if self.unit and node < self.n:
            square(&found.cost, 1, self.unit, &found.cost)
        return found

    cdef void read_older(self, Py_ssize_t place, double* out) noexcept nogil:
        cdef const double* row = self.living[place].row
        cdef Py_ssize_t other
        for other in range(place):
            prefetch(row + self.living[min(other + ROW_AHEAD, place)].column)
            out[other] = row[self.living[other].column]

    cdef Nearest cheapest(self, Py_ssize_t count) noexcept nogil:
        cdef Nearest found = kernels().linkage.least(self.costs, count, NULL)
        return Nearest(found.cost, self.living[found.index].node if count else -1)

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        cdef Py_ssize_t other, newer = self.place_of(pair.node), older = self.place_of(pair.partner)
        cdef int32_t column = min(self.living[older].column, self.living[newer].column)
        self.measure(pair, newer, older)
        self.remove(newer)
        self.remove(older)
        self.free_count -= 1
        cdef double* row = self.free_rows[self.free_count]
        for other in range(self.count):
            row[self.living[other].column] = self.costs[other]
        nearest[0] = self.cheapest(self.count)
        self.living[self.count] = Living(row, column, node)
        self.count += 1
        return 0

    cdef void remove(self, Py_ssize_t place) noexcept nogil:
        if place < self.leaves:
            self.leaves -= 1
        else:
            self.free_rows[self.free_count] = <double*>self.living[place].row
            self.free_count += 1
        self.count -= 1
        memmove(self.living + place, self.living + place + 1, (self.count - place) * sizeof(Living))
        memmove(self.costs + place, self.costs + place + 1, (self.count - place) * sizeof(double))

    cdef int measure(self, Candidate pair, Py_ssize_t newer, Py_ssize_t older) except -1 nogil:
        """Fills `costs` for the union of the pair, whose own two places do not matter."""
        raise NotImplementedError


cdef class Updated(Stored):
    """Costs by a rule's formula."""

    cdef Rule rule
    cdef double* other_costs

    def __init__(self, distances, Rule rule, double unit, spare_rows, call):
        self.read(distances, spare_rows, call)
        self.rule, self.unit = rule, unit
        self.other_costs = <double*>self.arena.take(self.n, sizeof(double))

    cdef void read_all(self, Py_ssize_t place, double* out) noexcept nogil:
        cdef const Living* living = self.living
        cdef Py_ssize_t other, column = living[place].column, last = self.count - 1
        self.read_older(place, out)
        out[place] = 0
        for other in range(place + 1, self.count):
            prefetch(living[min(other + COLUMN_AHEAD, last)].row + column)
            out[other] = living[other].row[column]
        if self.unit and place < self.leaves:
            square(out, self.leaves, self.unit, out)

    cdef int measure(self, Candidate pair, Py_ssize_t newer, Py_ssize_t older) except -1 nogil:
        cdef Py_ssize_t k, large = newer, small = older
        if self.size[pair.node] < self.size[pair.partner]:
            large, small = small, large
        cdef Rule rule = self.rule
        cdef Union parts = union_of(
            rule, pair.cost, self.size[self.living[large].node], self.size[self.living[small].node]
        )
        self.read_all(large, self.costs)
        self.read_all(small, self.other_costs)
        for k in range(self.count):
            self.costs[k] = updated(
                rule, parts, self.costs[k], self.other_costs[k], self.size[self.living[k].node]
            )
        return 0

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
                    chain[0], length = self.living[0].node, 1
                tip = self.place_of(chain[length - 1])
                back = self.place_of(chain[max(length - 2, 0)])
                self.read_all(tip, self.costs)
                self.costs[tip] = INFINITY
                found = self.cheapest(self.count)
                if found.cost < self.costs[back]:
                    chain[length] = found.index
                    length += 1
                else:
                    tip, back = max(tip, back), min(tip, back)
                    self.merge(
                        Candidate(found.cost, self.living[tip].node, self.living[back].node), &found
                    )
                    length -= 2
        return 0


cdef class Measured(Stored):
    """Costs from a Python function."""

    cdef object function

    cdef int measure(self, Candidate pair, Py_ssize_t newer, Py_ssize_t older) except -1 nogil:
        with gil:
            self.ask(pair, newer, older)
        return 0

    cdef int ask(self, Candidate pair, Py_ssize_t newer, Py_ssize_t older) except -1:
        cdef Py_ssize_t place
        places = [place for place in range(self.count) if place != newer and place != older]
        others = [self.living[place].node for place in places]
        for place, cost in zip(places, self.function(pair.partner, pair.node, others)):
            self.costs[place] = cost
        return 0


# These return linkage matrices with costs for heights. `spare_rows` is n // 2 by n; only as many
# are touched as merged classes are alive at once.

def by_rule(distances, Rule rule, double unit, spare_rows, call):
    cdef Updated classes = Updated(distances, rule, unit, spare_rows, call)
    classes.merge_in_order()
    return classes.matrix


def merge_rest(costs, const double[::1] sizes, Rule rule, spare_rows, call):
    """Goes on from `merge_mutual_pairs`, and like it leaves the rows unsorted."""
    cdef Updated classes = Updated(costs, rule, 0, spare_rows, call)
    cdef Py_ssize_t leaf
    for leaf in range(classes.n):
        classes.size[leaf] = <int32_t>sizes[leaf]
    classes.merge_in_order(PATIENCE * classes.n)
    classes.follow_chains()
    return classes.matrix


def by_function(distances, function, spare_rows, call):
    cdef Measured classes = Measured()
    classes.read(distances, spare_rows, call)
    classes.function = function
    classes.merge_in_order()
    return classes.matrix
