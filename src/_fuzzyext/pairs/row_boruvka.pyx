"""The minimum spanning tree of a symmetric matrix, by Borůvka's rounds.

A round reads the matrix once, along its rows and on all threads, and joins each component to its
nearest. There are at most log₂ n rounds, which cost less than Prim's walks down columns.
"""

from libc.math cimport INFINITY

from _fuzzyext.graph.links cimport Link, Links
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.runtime.grid cimport row_start
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport Nearest

cdef enum:
    STRIP = 64  # rows in a task


cdef class Rounds(Job):
    cdef Team team
    cdef const double* values
    cdef bint is_square
    cdef Py_ssize_t n
    cdef int* sets
    cdef double* component  # of each object, as a float so that the kernel can compare it
    cdef Nearest* in_row  # the nearest later object of another component
    cdef Nearest* in_column  # for each worker, the first strip with the nearest earlier one
    cdef double* floors  # for each worker, the same distance within its strip
    cdef Link* best  # out of each component, by its root

    cdef inline const double* row(self, Py_ssize_t i) noexcept nogil:
        return self.values + row_start(i, self.n, self.is_square)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, n = self.n, top = task * STRIP
        cdef double* floors = self.floors + worker * n
        cdef Nearest* in_column = self.in_column + worker * n
        for i in range(top, n):
            floors[i] = INFINITY
        for i in range(top, min(top + STRIP, n)):
            self.in_row[i] = kernels().linkage.least_foreign(
                self.row(i), n - 1 - i, floors + i + 1, self.component + i + 1, self.component[i]
            )
        for i in range(top, n):
            if floors[i] < in_column[i].cost:
                in_column[i] = Nearest(floors[i], task)
        return 0

    cdef void choose(self) noexcept nogil:
        """Fills `best`. A negative head is, in ones' complement, the strip that has the head."""
        cdef Py_ssize_t i, worker
        cdef Nearest row, column, other
        cdef Link* best
        for i in range(self.n):
            column = self.in_column[i]
            for worker in range(1, self.team.size):
                other = self.in_column[worker * self.n + i]
                if other.cost < column.cost or (
                    other.cost == column.cost and other.index < column.index
                ):
                    column = other
            best, row = &self.best[<Py_ssize_t>self.component[i]], self.in_row[i]
            if row.cost < best.weight:
                best[0] = Link(row.cost, row.cost, i, i + 1 + row.index)
            if column.cost < best.weight:
                best[0] = Link(column.cost, column.cost, i, ~column.index)

    cdef int join(self, Link link, Links links) except -1 nogil:
        if link.head < 0:
            link.head = ~link.head * STRIP
            while (
                self.component[link.head] == self.component[link.tail]
                or self.row(link.head)[link.tail - link.head - 1] != link.weight
            ):
                link.head += 1
        cdef int a = root_of(self.sets, link.tail), b = root_of(self.sets, link.head)
        if a != b:  # only links of equal weight can close a cycle, so any of them may go
            unite(self.sets, a, b)
            links.append(link)
        return 0


def spanning_links(distances, Py_ssize_t n, call):
    """`distances` is condensed, or square and read above its diagonal."""
    cdef Arena arena = Arena()
    cdef Rounds job = Rounds()
    cdef Links links = Links()
    cdef const double[::1] flat = distances.reshape(-1)
    cdef Py_ssize_t i
    job.team, job.n = Team(call, 0.2 * n * n), n
    job.values, job.is_square = &flat[0], distances.ndim == 2
    job.sets = <int*>arena.take(n, sizeof(int))
    job.component = <double*>arena.take(n, sizeof(double))
    job.in_row = <Nearest*>arena.take(n, sizeof(Nearest))
    job.in_column = <Nearest*>arena.take(job.team.size * n, sizeof(Nearest))
    job.floors = <double*>arena.take(job.team.size * n, sizeof(double))
    job.best = <Link*>arena.take(n, sizeof(Link))
    separate(job.sets, n)
    while links.count < n - 1:
        for i in range(n):
            job.component[i], job.best[i].weight = root_of(job.sets, i), INFINITY
        for i in range(job.team.size * n):
            job.in_column[i] = Nearest(INFINITY, 0)
        job.team.map(job, (n + STRIP - 1) // STRIP, job.team.done + (1 - job.team.done) / 4)
        with nogil:
            job.choose()
            for i in range(n):
                if job.best[i].weight < INFINITY:
                    job.join(job.best[i], links)
    return links
