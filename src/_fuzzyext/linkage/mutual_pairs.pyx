"""Rounds that merge all mutually nearest classes at once.

By complete, average, weighted and Ward linkage a union is never nearer than its nearer part, so
Johnson's procedure would merge each such pair in its turn. A round reads the matrix along its rows
and on all threads, where single merges must walk down columns. Rows shrink in place.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memmove

from _fuzzyext.linkage.updates cimport Rule, Union, squared, union_of, updated
from _fuzzyext.runtime.grid cimport row_start
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.linkage_kernels cimport Nearest
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    STRIP = 64  # rows in a task
    AHEAD = 64
    LEAST_YIELD = 40  # a round must merge away one class in this many to be worth its pass

ctypedef enum Phase:
    COPYING
    JOINING_ROWS
    JOINING_COLUMNS

ctypedef struct Pair:
    Union parts
    int32_t first, large, small


cdef class Rounds(Job):
    cdef Team team
    cdef Rule rule
    cdef Phase phase
    cdef const double* source
    cdef bint source_is_square
    cdef double unit
    cdef Py_ssize_t n, count, kept_count, pair_count, merged
    cdef double** rows  # the costs from each class to the later ones
    cdef double[::1] size
    cdef int32_t[::1] node
    cdef double[:, ::1] tree
    cdef Nearest* in_row  # the least cost of each row
    cdef double* in_column  # and of each column, for each worker
    cdef Pair* pairs  # in order of their first class, which keeps its row
    cdef int32_t* pair_of  # each class, or -1
    cdef int32_t* leader  # the first class of each class's pair, or itself
    cdef int32_t* kept

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, stop = self.kept_count if self.phase == JOINING_COLUMNS else self.count
        for i in range(task * STRIP, min((task + 1) * STRIP, stop)):
            if self.phase == COPYING:
                self.copy(i)
                self.survey(i, self.rows[i], self.count, worker)
            elif self.phase == JOINING_COLUMNS:
                self.join_columns(i)
                self.survey(i, self.rows[self.kept[i]], self.kept_count, worker)
            elif self.leader[i] != i:
                self.join_rows(self.leader[i], i)  # neighbouring columns share cache lines
        return 0

    cdef void copy(self, Py_ssize_t i) noexcept nogil:
        cdef const double* source = self.source + row_start(i, self.n, self.source_is_square)
        cdef double* row = self.rows[i]
        cdef double unit = self.unit
        cdef Py_ssize_t k
        if unit:
            for k in range(self.n - 1 - i):
                row[k] = squared(source[k], unit)
        elif source != row:
            memmove(row, source, (self.n - 1 - i) * sizeof(double))

    cdef void survey(
        self, Py_ssize_t i, const double* row, Py_ssize_t count, int worker
    ) noexcept nogil:
        cdef double* columns = self.in_column + worker * self.n + i + 1
        self.in_row[i] = kernels().linkage.least(row, count - 1 - i, columns)
        self.in_row[i].index += i + 1

    cdef void join_rows(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        """Skips the classes that an earlier row takes in: that row's thread reads them here."""
        cdef Pair pair = self.pairs[self.pair_of[a]]
        cdef Rule rule = self.rule
        cdef double** rows = self.rows
        cdef double* row = rows[a] - a - 1
        cdef double x, y
        cdef Py_ssize_t k
        for k in range(a + 1, self.count):
            if k + AHEAD < b:
                prefetch(rows[k + AHEAD] + (b - k - AHEAD - 1))
            if self.leader[k] > a:
                x, y = row[k], rows[k][b - k - 1] if k < b else rows[b][k - b - 1]
                if pair.large != a:
                    x, y = y, x
                row[k] = updated(rule, pair.parts, x, y, self.size[k])

    cdef void join_columns(self, Py_ssize_t new) noexcept nogil:
        cdef Py_ssize_t k, old = self.kept[new]
        cdef Rule rule = self.rule
        cdef double* target = self.rows[old]
        cdef double* row = target - old - 1
        cdef double size = self.size[old]
        cdef const int32_t* kept = self.kept + new + 1
        cdef const Pair* pair
        for k in reversed(range(self.pair_count)):
            pair = &self.pairs[k]
            if pair.first <= old:
                break
            row[pair.first] = updated(rule, pair.parts, row[pair.large], row[pair.small], size)
        for k in range(self.kept_count - 1 - new):
            target[k] = row[kept[k]]

    cdef int sweep(self, Phase phase, Py_ssize_t count) except -1:
        cdef Py_ssize_t i, worker
        if phase != JOINING_ROWS:
            for worker in range(self.team.size):
                for i in range(count):
                    self.in_column[worker * self.n + i] = INFINITY
        self.phase = phase
        return self.team.map(self, (count + STRIP - 1) // STRIP, 1 - (count / <double>self.n) ** 2)

    cdef void match(self) noexcept nogil:
        cdef double* least = self.in_column
        cdef Py_ssize_t worker, a, b, large, small
        cdef Pair* pair
        for a in range(self.count):
            least[a] = min(least[a], self.in_row[a].cost)
            for worker in range(1, self.team.size):
                least[a] = min(least[a], self.in_column[worker * self.n + a])
            self.leader[a], self.pair_of[a] = a, -1
        self.pair_count = self.kept_count = 0
        for a in range(self.count):
            if self.leader[a] != a:
                continue
            self.kept[self.kept_count] = a
            self.kept_count += 1
            b = self.in_row[a].index
            if least[a] == self.in_row[a].cost == least[b] and self.leader[b] == b:
                large, small = (a, b) if self.size[a] >= self.size[b] else (b, a)
                pair = &self.pairs[self.pair_count]
                pair.first, pair.large, pair.small = a, large, small
                pair.parts = union_of(self.rule, least[a], self.size[large], self.size[small])
                self.leader[b], self.pair_of[a] = a, self.pair_count
                self.pair_count += 1

    cdef int merge(self) except -1:
        cdef Py_ssize_t i
        cdef const Pair* pair
        self.sweep(JOINING_ROWS, self.count)
        for i in range(self.pair_count):
            pair = &self.pairs[i]
            self.size[pair.first] = pair.parts.large + pair.parts.small
            self.tree[self.merged, 0] = self.node[pair.large]
            self.tree[self.merged, 1] = self.node[pair.small]
            self.tree[self.merged, 2] = pair.parts.cost
            self.tree[self.merged, 3] = self.size[pair.first]
            self.node[pair.first] = self.n + self.merged
            self.merged += 1
        self.sweep(JOINING_COLUMNS, self.kept_count)
        self.count = self.kept_count
        for i in range(self.count):
            self.rows[i] = self.rows[self.kept[i]]
            self.size[i] = self.size[self.kept[i]]
            self.node[i] = self.node[self.kept[i]]
        return 0


def merge_mutual_pairs(
    distances, sizes, Rule rule, double unit, double[::1] costs, Py_ssize_t fewest, call
):
    """Merges while it pays and over `fewest` classes are left. `costs` may be `distances`.

    Returns the merges as unsorted linkage rows, and the nodes and sizes of the classes that are
    left, whose condensed matrix is then at the front of `costs`. A `unit` asks for squares.
    `sizes` holds the leaves' weights, and is overwritten.
    """
    cdef Arena arena = Arena()
    cdef Rounds job = Rounds()
    cdef const double[::1] flat = distances.reshape(-1)
    cdef Py_ssize_t i, n = len(sizes)
    job.team, job.rule, job.unit = Team(call, 0.3 * n * n), rule, unit
    job.source, job.source_is_square = &flat[0], distances.ndim == 2
    job.n = job.count = n
    tree, nodes = np.empty((n - 1, 4)), np.arange(n, dtype=np.int32)
    job.tree, job.node, job.size = tree, nodes, sizes
    job.rows = <double**>arena.take(n, sizeof(double*))
    job.in_row = <Nearest*>arena.take(n, sizeof(Nearest))
    job.in_column = <double*>arena.take(job.team.size * n, sizeof(double))
    job.pairs = <Pair*>arena.take(n // 2, sizeof(Pair))
    job.pair_of = <int32_t*>arena.take(n, sizeof(int32_t))
    job.leader = <int32_t*>arena.take(n, sizeof(int32_t))
    job.kept = <int32_t*>arena.take(n, sizeof(int32_t))
    for i in range(n):
        job.rows[i] = &costs[0] + row_start(i, n, False)
    job.sweep(COPYING, n)
    while job.count > fewest:
        job.match()
        if job.pair_count * LEAST_YIELD < job.count:
            break
        job.merge()
    with nogil:
        for i in range(job.count):
            job.team.check(0)
            memmove(
                &costs[0] + row_start(i, job.count, False), job.rows[i],
                (job.count - 1 - i) * sizeof(double),
            )
    return tree[:job.merged], nodes[:job.count], sizes[:job.count]
