"""The band of a table, from one scan of each row.

The points are put in an order in which every class of the forest is a run. Two points then share a
class from the greatest height between them on.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from _fuzzyext.graph.band cimport Band
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport MUTUAL, Links, link_between
from _fuzzyext.graph.sorting cimport Keyed, sort_alone
from _fuzzyext.pairs.tables cimport Table, weigh
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team, atomic_add, atomic_read, scattering_stride

cdef enum:
    ROWS_PER_TASK = 16  # neighbouring rows of a condensed table share their cache lines


@cython.final
cdef class Scanning(Job):
    cdef Table table
    cdef const double[::1] divisors
    cdef int* order
    cdef int* place  # of each point in the order
    cdef double* heights  # by place: from which a point shares a class with the one before it
    cdef int* columns
    cdef double* rows  # for each worker, a row's values and then their weights
    cdef void** bands  # each worker's Band
    cdef unsigned char[::1] searched  # by row
    cdef Py_ssize_t tasks, stride
    cdef int64_t room  # for more arcs; no row is begun without it

    cdef int arrange(self, Forest forest, Arena arena) except -1:
        """A class that joins a larger one follows it directly."""
        cdef Py_ssize_t k, n = forest.size
        cdef Keyed* joins = <Keyed*>arena.take(2 * n, sizeof(Keyed))
        cdef int* size = <int*>arena.take(n, sizeof(int))
        cdef int point, parent, root = 0
        for point in range(n):
            size[point] = 1
            if forest.members[point].parent == point:
                root = point
            else:
                joins[forest.members[point].link] = Keyed(forest.members[point].joins, point, 0)
        sort_alone(joins, joins + n, n - 1)
        for k in range(n - 1):
            point = joins[k].first
            parent = forest.members[point].parent
            self.place[point] = size[parent]  # counted from the parent's, for now
            size[parent] += size[point]
        self.place[root], self.order[0] = 0, root
        for k in range(n - 2, -1, -1):
            point = joins[k].first
            self.place[point] += self.place[forest.members[point].parent]
            self.order[self.place[point]] = point
            self.heights[self.place[point]] = forest.members[point].joins
        return 0

    cdef int run(self, Py_ssize_t turn, int worker) except -1 nogil:
        # Tasks go in scattered order: in a sorted table each might improve on the one before.
        cdef Py_ssize_t before, n = self.table.size, task = turn * self.stride % self.tasks
        cdef int row
        for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, n)):
            if not self.searched[row] and atomic_read(&self.room) > 0:
                before = (<Band>self.bands[worker]).taken.count
                self.scan(row, self.rows + 2 * n * worker, <Band>self.bands[worker])
                self.searched[row] = True
                atomic_add(&self.room, before - (<Band>self.bands[worker]).taken.count)
        return 0

    cdef int scan(self, int row, double* values, Band band) except -1 nogil:
        """Going outward from the row, `known` is a weight from which it reaches the next point."""
        cdef const int* order = self.order
        cdef const double* heights = self.heights
        cdef Py_ssize_t at, n = self.table.size
        cdef double* weights = values + n
        cdef double known = -INFINITY
        self.table.fetch(row, self.columns, n, False, values)
        weigh(values, n, self.divisors[row], weights)
        for at in range(self.place[row] + 1, n):
            known = max(known, heights[at])
            if weights[order[at]] < known:
                known = weights[order[at]]
                self.offer(row, order[at], known, values[order[at]], band)
        known = -INFINITY
        for at in range(self.place[row] - 1, -1, -1):
            known = max(known, heights[at + 1])
            if weights[order[at]] < known:
                known = weights[order[at]]
                self.offer(row, order[at], known, values[order[at]], band)
        return 0

    cdef int offer(
        self, int row, int column, double forth, double value, Band band
    ) except -1 nogil:
        """The arc comes with its reverse, so that a poor forest can take the link in."""
        if not self.table.symmetric:
            self.table.fetch(row, &column, 1, True, &value)
        return band.offer(link_between(MUTUAL, row, column, forth, value / self.divisors[column]))


def scan_band(Table table, divisors, Forest forest, searched, Py_ssize_t room, call):
    """Scans the rows that are not yet `searched`, until about `room` arcs are found.

    The forest connects all points. `searched` is None at first. Returns the links, and `searched`
    again, or None once all are.
    """
    cdef Arena arena = Arena()
    cdef Scanning job = Scanning()
    cdef Py_ssize_t k, n = table.size
    cdef Team team = Team(call, 2.0 * n * n if table.concurrent else 0)
    cdef list bands = [Band(forest, True) for _ in range(team.size)]
    cdef Links links = Links()
    cdef Band band
    if searched is None:
        searched = bytearray(n)
    job.table, job.divisors, job.searched, job.room = table, divisors, searched, room
    job.tasks = (n + ROWS_PER_TASK - 1) // ROWS_PER_TASK
    job.stride = scattering_stride(job.tasks)
    job.order = <int*>arena.take(n, sizeof(int))
    job.place = <int*>arena.take(n, sizeof(int))
    job.columns = <int*>arena.take(n, sizeof(int))
    job.heights = <double*>arena.take(n, sizeof(double))
    job.rows = <double*>arena.take(2 * n * team.size, sizeof(double))
    job.bands = <void**>arena.take(team.size, sizeof(void*))
    job.arrange(forest, arena)
    for k in range(team.size):
        job.bands[k] = <void*>bands[k]
    for k in range(n):
        job.columns[k] = <int>k
    team.map(job, job.tasks, 1.0)
    while bands:
        band = bands.pop()
        band.close()
        band.export(links, 0, band.taken.count)
    return links, searched if 0 in searched else None
