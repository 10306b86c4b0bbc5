"""The strong components of a table at every weight, without storing an arc.

Where light arcs seldom close a cycle, as in an order, no forest makes them redundant. This takes
O(n) memory on any table, and O(n²) time on average, in the manner of quicksort:

1. In a class, choose a *pivot* among a few random members. Each member joins it at the weight from
   which each reaches the other. Two searches, along rows and along columns, give these weights.
2. Members that join the pivot at different weights share no class before the later one has joined.
3. Those that join it at one weight fall into the strong components of the arcs lighter than that.
   Each is a class, and holds every path that joins two of its members, so it is solved on its own.

A class of s members is solved only if it misses the pivot of a larger one, and costs O(s²). The
larger it is, the likelier it holds that pivot, so the expected costs form a geometric series.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, nextafter
from libc.string cimport memcpy, memmove

from _fuzzyext.graph.links cimport Link, Links
from _fuzzyext.pairs.tables cimport Table, weigh
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels

cdef enum:
    CANDIDATES = 16  # for a pivot; trying them costs little beside one search of a large class


@cython.final
cdef class Walker:
    """Searches among the points that are not yet visited. They ascend, as a table wants them."""

    cdef Arena arena
    cdef Team team
    cdef Table table
    cdef const double[::1] divisors
    cdef Py_ssize_t left
    cdef int* unvisited
    cdef double* weights  # of one point's arcs, by unvisited point, as is the next
    cdef double* reached  # the least weight at which a visited point leads there
    cdef int* stack
    cdef int* finished

    def __init__(self, Table table, divisors, call):
        cdef Py_ssize_t n = table.size
        self.arena, self.team, self.table, self.divisors = Arena(), Team(call, 0), table, divisors
        self.unvisited = <int*>self.arena.take(n, sizeof(int))
        self.stack = <int*>self.arena.take(n, sizeof(int))
        self.finished = <int*>self.arena.take(n, sizeof(int))
        self.weights = <double*>self.arena.take(n, sizeof(double))
        self.reached = <double*>self.arena.take(n, sizeof(double))

    cdef void begin(self, const int[::1] points) noexcept nogil:
        self.left = points.shape[0]
        memcpy(self.unvisited, &points[0], self.left * sizeof(int))

    cdef int visit(self, Py_ssize_t at) noexcept nogil:
        cdef int point = self.unvisited[at]
        self.left -= 1
        memmove(self.unvisited + at, self.unvisited + at + 1, (self.left - at) * sizeof(int))
        return point

    cdef int weigh_arcs(self, int point, bint inward) except -1 nogil:
        """From the point to each unvisited one; if `inward`, from each of those to the point."""
        cdef Py_ssize_t k
        self.team.check(0)
        if self.left:
            self.table.fetch(
                point, self.unvisited, self.left, inward and not self.table.symmetric, self.weights
            )
        if inward:
            for k in range(self.left):
                self.weights[k] /= self.divisors[self.unvisited[k]]
        else:
            weigh(self.weights, self.left, self.divisors[point], self.weights)
        return 0

    cdef int spread(
        self, const int[::1] points, Py_ssize_t pivot, bint inward, double[::1] joins
    ) except -1 nogil:
        """Raises each point's `joins` to the weight from which a path leads from the pivot to it.

        This is Dijkstra's algorithm, for paths that weigh as much as their heaviest arc.
        """
        cdef double* reached = self.reached
        cdef int* unvisited = self.unvisited
        cdef const double* weights = self.weights
        cdef double least, weight = -INFINITY
        cdef Py_ssize_t k, kept, depth = 1
        self.begin(points)
        self.stack[0] = self.visit(pivot)
        for k in range(self.left):
            reached[k] = INFINITY
        while self.left:
            if depth:
                depth -= 1
                self.weigh_arcs(self.stack[depth], inward)
                for k in range(self.left):
                    reached[k] = min(reached[k], weights[k])
            least = kernels().linkage.least(reached, self.left, NULL).cost
            if depth and least > weight:
                continue
            # All that is within reach is visited at once, so that no more of its arcs are read.
            weight, kept = max(weight, least), 0
            for k in range(self.left):
                if reached[k] <= weight:
                    joins[unvisited[k]] = max(joins[unvisited[k]], weight)
                    self.stack[depth] = unvisited[k]
                    depth += 1
                else:
                    unvisited[kept], reached[kept] = unvisited[k], reached[k]
                    kept += 1
            self.left = kept
        return 0

    cdef int order_by_finish(self, const int[::1] points, double limit) except -1 nogil:
        """Lists the points as a depth-first search along the arcs below `limit` leaves them."""
        cdef Py_ssize_t k, depth = 0, count = 0
        self.begin(points)
        while count < points.shape[0]:
            k = 0
            if depth:
                self.weigh_arcs(self.stack[depth - 1], False)
                while k < self.left and self.weights[k] >= limit:
                    k += 1
            if k < self.left:
                self.stack[depth] = self.visit(k)
                depth += 1
            else:
                depth -= 1
                self.finished[count] = self.stack[depth]
                count += 1
        return 0

    cdef int name_components(
        self, const int[::1] points, double limit, int[::1] names
    ) except -1 nogil:
        """Names each strong component of the arcs below `limit` after a member (Kosaraju)."""
        cdef Py_ssize_t turn, k, kept, depth
        cdef int first, point
        self.order_by_finish(points, limit)
        self.begin(points)
        for k in range(self.left):
            names[points[k]] = -1
        for turn in range(points.shape[0] - 1, -1, -1):
            first = self.finished[turn]
            if names[first] >= 0:
                continue
            k = 0
            while self.unvisited[k] != first:
                k += 1
            self.stack[0], names[first], depth = self.visit(k), first, 1
            while depth:
                depth, kept = depth - 1, 0
                self.weigh_arcs(self.stack[depth], True)
                for k in range(self.left):
                    point = self.unvisited[kept] = self.unvisited[k]
                    if self.weights[k] < limit:
                        self.stack[depth], names[point] = point, first
                        depth += 1
                    else:
                        kept += 1
                self.left = kept
        return 0

    cdef Py_ssize_t choose_pivot(self, const int[::1] points, candidates) except -1:
        """The place of the one that may join others soonest, which leaves them fewest ties."""
        cdef Py_ssize_t at, pivot = 0
        cdef double lightest, earliest, best = INFINITY
        cdef bint inward
        for at in candidates:
            self.begin(points)
            self.visit(at)
            earliest = -INFINITY
            for inward in False, True:
                self.weigh_arcs(points[at], inward)
                lightest = kernels().linkage.least(self.weights, self.left, NULL).cost
                earliest = max(earliest, lightest)
            if earliest < best:
                pivot, best = at, earliest
        return pivot

    cdef join_pivot(self, const int[::1] points, Py_ssize_t pivot, double[::1] joins):
        cdef Py_ssize_t k
        with nogil:
            for k in range(points.shape[0]):
                joins[points[k]] = -INFINITY
            self.spread(points, pivot, False, joins)
            self.spread(points, pivot, True, joins)


cdef list grouped_by(points, keys):
    """The points, still ascending, in groups of one key, by ascending key."""
    points = points[keys[points].argsort(kind="stable")]
    ordered = keys[points]
    return np.split(points, np.flatnonzero(ordered[1:] != ordered[:len(ordered) - 1]) + 1)


def strong_links(Table table, divisors, call):
    """Two-way links with the same classes, at every weight, as all arcs of the table."""
    cdef Walker walker = Walker(table, divisors, call)
    cdef Links links = Links()
    cdef Py_ssize_t pivot, n = table.size
    cdef const int[::1] tied
    cdef double weight
    joins, names = np.empty(n), np.empty(n, np.int32)
    cdef int[::1] name_of = names
    generator = np.random.default_rng(0)  # it sways the time alone
    cdef list classes = [np.arange(n, dtype=np.int32)]
    while classes:
        members = classes.pop()
        pivot = walker.choose_pivot(members, generator.integers(len(members), size=CANDIDATES))
        walker.join_pivot(members, pivot, joins)
        for group in grouped_by(members, joins)[1:]:  # the first is the pivot's
            tied, weight, parts = group, joins[group[0]], [group]
            if len(group) > 1:
                with nogil:
                    walker.name_components(tied, weight, name_of)
                parts = grouped_by(group, names)
            for part in parts:
                links.append(Link(weight, weight, members[pivot], part[0]))
                if len(part) > 1:
                    classes.append(part)
        walker.team.done = <double>links.count / n
    return links


def strong_classes(Table table, double distance, call):
    """For each point, one member of its strong component along the entries up to `distance`."""
    cdef Walker walker = Walker(table, np.ones(table.size), call)
    names = np.empty(table.size, np.int32)
    cdef int[::1] name_of = names, points = np.arange(table.size, dtype=np.int32)
    with nogil:
        walker.name_components(points, nextafter(distance, INFINITY), name_of)
    return names
