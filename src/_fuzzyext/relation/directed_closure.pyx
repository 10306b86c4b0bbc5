"""The max-min closure of a directed relation, row by row, usually in little more than O(n²) time.

Each row is Dijkstra's search for the strongest paths from one object, with a shortcut: on coming
to an object whose row is closed, it absorbs that row and so settles all that lies beyond. Rows that
searches keep meeting are closed first, so that most searches end within a few steps.

The searches stop once they have cost more than the blocked kernel would have spent on the rows
that they closed, plus an allowance. Rows are replaced whole, by rows of the closure, so a stopped
or interrupted run leaves a relation with the same closure.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from _fuzzyext.relation.frontier cimport new_frontier, next_pending, restart, strongest
from _fuzzyext.runtime.grid cimport Grid, cell, grid_of, write_row
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport (
    Job, Team, atomic_add, atomic_read, atomic_replace, scattering_stride,
)
from _fuzzyext.runtime.waiting cimport give_way
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.relation_kernels cimport Frontier

cdef enum:  # the states of a row
    OPEN
    IN_USE  # by one worker, which reads or replaces it
    CLOSED

cdef enum:
    STEP_COST = 20  # of one entry in a step, in terms of the blocked kernel; memory sets the pace
    FEW_WORKERS = 4  # at first: each begins with a full search, until some rows are closed
    OPENING = 16  # the others join once one row in so many is closed
    FREE_STEPS = 3  # for each row, on top of the allowance: the first searches meet no closed row
    TIES_TRIED = 64

cdef double ALLOWANCE = 0.06  # of the blocked kernel's time


ctypedef struct Searcher:
    Frontier* frontier
    int* met  # the open rows that the last search absorbed
    Py_ssize_t count


cdef class Searches(Job):
    """Each task closes one row."""

    cdef Team team
    cdef Grid relation, out
    cdef Searcher* searchers
    cdef int64_t* states
    cdef int64_t* visits  # how often each row was absorbed while open
    cdef int64_t* begun
    cdef int64_t scattered, stride
    cdef int64_t credit, row_worth  # in units of n terms of the blocked kernel
    cdef int64_t given_up

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        if atomic_read(&self.given_up):
            return 0
        cdef Searcher* searcher = &self.searchers[worker]
        cdef Frontier* frontier = searcher.frontier
        cdef Py_ssize_t current, source = self.begin(searcher)
        cdef double level
        restart(frontier)
        searcher.count = 0
        self.absorb(searcher, source, INFINITY)
        level = strongest(frontier)
        while level > frontier.weakest:
            if atomic_add(&self.credit, -STEP_COST) < 0:
                atomic_add(&self.given_up, 1)
                return 0
            self.team.check(worker)
            current = self.choose(frontier, level)
            frontier.settled[current] = level
            self.absorb(searcher, current, level)
            level = strongest(frontier)
        self.claim(source)
        write_row(self.out, source, frontier.reached)
        atomic_replace(&self.states[source], IN_USE, CLOSED)
        atomic_add(&self.credit, self.row_worth)
        return 0

    cdef Py_ssize_t begin(self, Searcher* searcher) noexcept nogil:
        """Takes the busiest row that the last search met, or else the next in a scattered order."""
        cdef Py_ssize_t i, row, busiest = 0
        cdef int64_t visits, most = 1
        for i in range(searcher.count):
            row = searcher.met[i]
            visits = 0 if atomic_read(&self.begun[row]) else atomic_read(&self.visits[row])
            if visits > most:
                most, busiest = visits, 0
            if visits == most:
                searcher.met[busiest] = <int>row
                busiest += 1
        row = searcher.met[busiest // 2] if busiest else -1  # the middle one halves a chain
        while row < 0 or not atomic_replace(&self.begun[row], False, True):
            row = atomic_add(&self.scattered, 1) * self.stride % self.out.rows
        return row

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

    cdef void absorb(self, Searcher* searcher, Py_ssize_t row, double level) noexcept nogil:
        cdef bint closed = not self.claim(row)
        cdef const char* arcs = cell(self.out if closed else self.relation, row, 0)
        kernels().relation.absorb(searcher.frontier, self.out.itemsize, arcs, level, closed)
        if not closed:
            atomic_replace(&self.states[row], IN_USE, OPEN)
            atomic_add(&self.visits[row], 1)
            searcher.met[searcher.count] = <int>row
            searcher.count += 1

    cdef bint claim(self, Py_ssize_t row) noexcept nogil:
        """Waits for the sole use of an open row. False for a closed one, which anyone may read."""
        cdef Py_ssize_t turns = 0
        # Unlike a plain read, a replacement orders memory.
        while not atomic_replace(&self.states[row], CLOSED, CLOSED):
            if atomic_replace(&self.states[row], OPEN, IN_USE):
                return True
            turns += 1
            give_way(turns)
        return False


def close_rows(relation, out, unsigned char[::1] finished, call):
    """Writes rows of the closure to `out` for as long as that pays, and marks them."""
    cdef Arena arena = Arena()
    cdef Searches job = Searches()
    job.relation, job.out = grid_of(relation), grid_of(out)
    cdef Py_ssize_t i, n = job.out.rows
    job.team = Team(call, 4.0 * n * n)
    cdef int workers = job.team.size
    job.searchers = <Searcher*>arena.take(workers, sizeof(Searcher))
    for i in range(workers):
        job.searchers[i] = Searcher(new_frontier(arena, n), <int*>arena.take(n + 1, sizeof(int)), 0)
    job.states = <int64_t*>arena.zeros(n, sizeof(int64_t))
    job.visits = <int64_t*>arena.zeros(n, sizeof(int64_t))
    job.begun = <int64_t*>arena.zeros(n, sizeof(int64_t))
    job.stride = scattering_stride(n)
    job.credit = <int64_t>(ALLOWANCE * n * n) + FREE_STEPS * STEP_COST * n
    job.team.size = min(workers, FEW_WORKERS)
    job.row_worth = n * job.team.size // workers  # the blocked kernel would use the whole team
    job.team.map(job, n // OPENING, 1.0 / OPENING)
    job.team.size, job.row_worth = workers, n
    job.team.map(job, n - n // OPENING, 1.0)
    for i in range(n):
        finished[i] = job.states[i] == CLOSED
