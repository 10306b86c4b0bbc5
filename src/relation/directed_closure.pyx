"""The max-min closure of a directed relation, row by row, usually in little more than O(n²) time.

Each row is Dijkstra's search for the strongest paths from one object, with a shortcut: on coming
to an object whose row is closed, it absorbs that row and so settles all that lies beyond. Rows are
taken in a scattered order, so that most searches meet a closed row within a few steps.

The searches stop once they have cost more than the blocked kernel would have spent on the rows
that they closed, plus an allowance. Rows are replaced whole, by rows of the closure, so a stopped
or interrupted run leaves a relation with the same closure.
"""

from math import gcd

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from fuzzyext._core.dispatch cimport kernels
from fuzzyext._core.frontier cimport new_frontier, next_pending, restart, strongest
from fuzzyext._core.grid cimport Grid, cell, grid_of, write_row
from fuzzyext._core.memory cimport Arena
from fuzzyext._core.relation_kernels cimport Frontier
from fuzzyext._core.threads cimport Job, Team, atomic_add, atomic_read, atomic_replace

cdef enum:  # the states of a row
    OPEN
    IN_USE  # by one worker, which reads or replaces it
    CLOSED

cdef enum:
    STEP_COST = 20  # of one entry in a step, in terms of the blocked kernel; memory sets the pace
    WORKERS_PER_MEMORY = 4  # more than these slow each other down
    TIES_TRIED = 64

cdef double ALLOWANCE = 0.08  # of the blocked kernel's time
cdef double GOLDEN_SECTION = 0.6180339887498949


cdef class Searches(Job):
    cdef Team team
    cdef Grid relation, out
    cdef Frontier** frontiers
    cdef int64_t* states
    cdef int64_t stride, step_cost
    cdef int64_t credit  # in units of n terms of the blocked kernel
    cdef int64_t given_up

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Frontier* frontier = self.frontiers[worker]
        cdef Py_ssize_t source = task * self.stride % frontier.n, current = source
        cdef double level = INFINITY
        if atomic_read(&self.given_up):
            return 0
        restart(frontier)
        while True:
            self.absorb(frontier, current, level)
            level = strongest(frontier)
            if level <= frontier.weakest:
                break
            if atomic_add(&self.credit, -self.step_cost) < 0:
                atomic_add(&self.given_up, 1)
                return 0
            self.team.check(worker)
            current = self.choose(frontier, level)
            frontier.settled[current] = level
        self.claim(source)
        write_row(self.out, source, frontier.reached)
        atomic_replace(&self.states[source], IN_USE, CLOSED)
        atomic_add(&self.credit, frontier.n)
        return 0

    cdef Py_ssize_t choose(self, const Frontier* frontier, double level) noexcept nogil:
        """A pending object of this level; one with a closed row if that is soon found."""
        cdef Py_ssize_t first = next_pending(frontier, level, -1), tied = first
        for _ in range(TIES_TRIED):
            if atomic_read(&self.states[tied]) == CLOSED:
                return tied
            tied = next_pending(frontier, level, tied)
            if tied < 0:
                break
        return first

    cdef void absorb(self, Frontier* frontier, Py_ssize_t row, double level) noexcept nogil:
        cdef bint closed = not self.claim(row)
        cdef const char* arcs = cell(self.out if closed else self.relation, row, 0)
        kernels().relation.absorb(frontier, self.out.itemsize, arcs, level, closed)
        if not closed:
            atomic_replace(&self.states[row], IN_USE, OPEN)

    cdef bint claim(self, Py_ssize_t row) noexcept nogil:
        """Waits for the sole use of an open row. False for a closed one, which anyone may read."""
        # Unlike a plain read, a replacement orders memory.
        while not atomic_replace(&self.states[row], CLOSED, CLOSED):
            if atomic_replace(&self.states[row], OPEN, IN_USE):
                return True
        return False


def close_rows(relation, out, unsigned char[::1] finished, call):
    """Writes rows of the closure to `out` for as long as that pays, and marks them."""
    cdef Arena arena = Arena()
    cdef Searches job = Searches()
    job.relation, job.out = grid_of(relation), grid_of(out)
    cdef Py_ssize_t i, n = job.out.rows
    job.team = Team(call, 4.0 * n * n)
    job.frontiers = <Frontier**>arena.take(job.team.size, sizeof(Frontier*))
    for i in range(job.team.size):
        job.frontiers[i] = new_frontier(arena, n)
    job.states = <int64_t*>arena.zeros(n, sizeof(int64_t))
    job.stride = <int64_t>(n * GOLDEN_SECTION)
    while gcd(job.stride, n) != 1:
        job.stride += 1
    job.step_cost = STEP_COST * max(job.team.size, WORKERS_PER_MEMORY) // WORKERS_PER_MEMORY
    job.credit = <int64_t>(ALLOWANCE * n * n)
    job.team.map(job, n, 1.0)
    for i in range(n):
        finished[i] = job.states[i] == CLOSED
