"""The max-min closure of a symmetric relation in O(n²) time.

Prim's algorithm lists the objects so that the closure between two of them is the weakest of the
links by which the objects after the first, up to the second, joined the maximum spanning tree.
"""

from libc.math cimport INFINITY

from _fuzzyext.relation.frontier cimport new_frontier, next_pending, restart, strongest
from _fuzzyext.runtime.grid cimport Grid, cell, grid_of, parts, write_row
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.relation_kernels cimport Frontier

cdef enum:
    STRIP = 64


cdef int span(
    Grid relation, Frontier* frontier, Py_ssize_t* order, double* links, Team team
) except -1 nogil:
    cdef Py_ssize_t step, current = 0, first_outside = 0, n = relation.rows
    restart(frontier)
    order[0], links[0], links[n] = 0, -INFINITY, -INFINITY
    for step in range(1, n):
        team.done = 0.5 * step / n
        team.check(0)
        frontier.reached[current] = frontier.settled[current] = INFINITY
        kernels().relation.absorb(
            frontier, relation.itemsize, cell(relation, current, 0), INFINITY, False
        )
        links[step] = strongest(frontier)
        if links[step] > -INFINITY:
            current = next_pending(frontier, links[step], -1)
        else:
            while frontier.settled[first_outside] == INFINITY:
                first_outside += 1
            current = first_outside
        order[step] = current
    return 0


cdef class Filling(Job):
    cdef Grid relation, out
    cdef Py_ssize_t* order
    cdef double* links
    cdef double* rows

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t step, own, n = self.out.rows, first = task * STRIP
        cdef double* row = self.rows + worker * n
        for step in range(first, min(first + STRIP, n)):
            # The row before differs only within the class that this object's link enters.
            self.spread(row, step, step == first)
            own = self.order[step]
            row[own] = max(self.diagonal(own), self.links[step], self.links[step + 1])
            write_row(self.out, own, row)
        return 0

    cdef void spread(self, double* row, Py_ssize_t step, bint whole) noexcept nogil:
        cdef Py_ssize_t other
        cdef double link = self.links[step], level = INFINITY
        for other in range(step + 1, self.out.rows):
            level = min(level, self.links[other])
            if level <= link and not whole:
                break
            row[self.order[other]] = level
        level = link
        for other in range(step - 1, -1, -1):
            row[self.order[other]] = level
            if self.links[other] <= link and not whole:
                break
            level = min(level, self.links[other])

    cdef double diagonal(self, Py_ssize_t i) noexcept nogil:
        cdef const char* entry = cell(self.relation, i, i)
        if self.relation.itemsize == sizeof(double):
            return (<const double*>entry)[0]
        return (<const float*>entry)[0]


def close_symmetric(relation, out, call):
    cdef Arena arena = Arena()
    cdef Filling job = Filling()
    job.relation, job.out = grid_of(relation), grid_of(out)
    cdef Py_ssize_t n = job.out.rows
    cdef Team team = Team(call, 1.0 * n * n)
    cdef Frontier* frontier = new_frontier(arena, n)
    job.order = <Py_ssize_t*>arena.take(n, sizeof(Py_ssize_t))
    job.links = <double*>arena.take(n + 1, sizeof(double))
    job.rows = <double*>arena.take(team.size * n, sizeof(double))
    with nogil:
        span(job.relation, frontier, job.order, job.links, team)
    team.map(job, parts(n, STRIP), 1.0)
