"""The band of a table, from one scan of each row.

The points are put in an order in which every class of the forest is a run. Two points then share a
class from the greatest height between them on.
"""

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.graph.band cimport Band
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport Link, Links
from _fuzzyext.pairs.tables cimport Table, weigh
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    ROWS_PER_TASK = 16


@cython.final
cdef class Scanning(Job):
    cdef Table table
    cdef const double[::1] divisors
    cdef int* order
    cdef int* place  # of each point in the order
    cdef double* heights  # by place: from which a point shares a class with the one before it
    cdef int* columns
    cdef double* rows  # one for each worker
    cdef void** bands

    cdef int arrange(self, Forest forest, Arena arena) except -1:
        """A class that joins a larger one follows it directly."""
        cdef Py_ssize_t k, n = forest.size
        cdef int* joiner = <int*>arena.take(n, sizeof(int))  # by link
        cdef int* size = <int*>arena.take(n, sizeof(int))
        cdef int point, parent, root = 0
        for point in range(n):
            size[point] = 1
            if forest.members[point].parent == point:
                root = point
            else:
                joiner[forest.members[point].link] = point
        for k in range(n - 1):
            point = joiner[k]
            parent = forest.members[point].parent
            self.place[point] = size[parent]  # counted from the parent's, for now
            size[parent] += size[point]
        self.place[root], self.order[0] = 0, root
        for k in range(n - 2, -1, -1):
            point = joiner[k]
            self.place[point] += self.place[forest.members[point].parent]
            self.order[self.place[point]] = point
            self.heights[self.place[point]] = forest.members[point].joins
        return 0

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t n = self.table.size
        cdef double* weights = self.rows + n * worker
        cdef int row
        for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, n)):
            self.table.fetch(row, self.columns, n, False, weights)
            weigh(weights, n, self.divisors[row], weights)
            self.scan(row, weights, <Band>self.bands[worker])
        return 0

    cdef int scan(self, int row, const double* weights, Band band) except -1 nogil:
        """Going outward from the row, `known` is a weight from which it reaches the next point."""
        cdef const int* order = self.order
        cdef const double* heights = self.heights
        cdef Py_ssize_t at, n = self.table.size
        cdef double known = -INFINITY
        for at in range(self.place[row] + 1, n):
            known = max(known, heights[at])
            if weights[order[at]] < known:
                known = weights[order[at]]
                band.offer(Link(INFINITY, known, row, order[at]))
        known = -INFINITY
        for at in range(self.place[row] - 1, -1, -1):
            known = max(known, heights[at + 1])
            if weights[order[at]] < known:
                known = weights[order[at]]
                band.offer(Link(INFINITY, known, row, order[at]))
        return 0


def band_of(Table table, divisors, Forest forest, call):
    """The one-way links that matter beside a forest that connects all points."""
    cdef Arena arena = Arena()
    cdef Scanning job = Scanning()
    cdef Py_ssize_t k, n = table.size
    cdef Team team = Team(call, 2.0 * n * n if table.concurrent else 0)
    cdef list bands = [Band(forest, True) for _ in range(team.size)]
    cdef Links links = Links()
    job.table, job.divisors = table, divisors
    job.order = <int*>arena.take(n, sizeof(int))
    job.place = <int*>arena.take(n, sizeof(int))
    job.columns = <int*>arena.take(n, sizeof(int))
    job.heights = <double*>arena.take(n, sizeof(double))
    job.rows = <double*>arena.take(n * team.size, sizeof(double))
    job.bands = <void**>arena.take(team.size, sizeof(void*))
    job.arrange(forest, arena)
    for k in range(team.size):
        job.bands[k] = <void*>bands[k]
    for k in range(n):
        job.columns[k] = <int>k
    team.map(job, (n + ROWS_PER_TASK - 1) // ROWS_PER_TASK, 1.0)
    while bands:
        (<Band>bands.pop()).export(links)
    return links
