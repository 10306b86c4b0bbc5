"""Passes over all pairs of leaves, each with the merge at which it meets.

In a drawing of the tree each merge lies between two neighbouring leaves, and any two leaves meet at
the latest merge between them. So no pass walks the tree, however deep it is.
"""

import numpy as np

from libc.stdint cimport int32_t

from _fuzzyext.linkage.isotonic cimport Sums, plus
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    MOST_TASKS = 64  # fixed, since partial sums must not depend on the number of threads
    LEAST_STRIP = 128


cdef class Meetings(Job):
    cdef Team team
    cdef Arena arena
    cdef Py_ssize_t n, tasks
    cdef const int32_t[::1] places, line
    cdef int32_t* between  # the merge between each place and the next
    cdef int32_t* meetings  # for each worker, where its current leaf meets the leaf at each place
    cdef const double[::1] heights, distances, weights

    def __init__(self, drawing, call):
        cdef const int32_t[:, ::1] spans = drawing.spans
        cdef Py_ssize_t row, n = spans.shape[0] + 1
        self.n, self.arena, self.team = n, Arena(), Team(call, 0.4 * n * n)
        self.tasks = min(MOST_TASKS, (n + LEAST_STRIP - 2) // LEAST_STRIP)
        self.places, self.line = drawing.places, drawing.line
        self.between = <int32_t*>self.arena.take(n, sizeof(int32_t))
        self.meetings = <int32_t*>self.arena.take(self.team.size * n, sizeof(int32_t))
        for row in range(n - 1):
            self.between[spans[row, 1] - 1] = row

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t at, leaf, n = self.n, start = task * n // self.tasks
        cdef int32_t* meetings = self.meetings + worker * n
        for at in range(start, (task + 1) * n // self.tasks):
            self.team.check(worker)
            self.move_to(at, n if at == start else self.between[at - 1], meetings)
            leaf = self.line[at]
            self.visit(
                task, leaf * (2 * n - leaf - 1) // 2, &self.places[leaf] + 1, n - 1 - leaf, meetings
            )
        return 0

    cdef void move_to(self, Py_ssize_t at, int32_t crossed, int32_t* meetings) noexcept nogil:
        """Only the leaves under the merge that was crossed meet the new leaf somewhere else."""
        cdef const int32_t* between = self.between
        cdef Py_ssize_t other
        cdef int32_t latest = 0
        for other in range(at + 1, self.n):
            latest = max(latest, between[other - 1])
            if latest > crossed:
                break
            meetings[other] = latest
        latest = 0
        for other in reversed(range(at)):
            latest = max(latest, between[other])
            if latest > crossed:
                break
            meetings[other] = latest

    cdef void visit(
        self, Py_ssize_t task, Py_ssize_t first, const int32_t* places, Py_ssize_t count,
        const int32_t* meetings,
    ) noexcept nogil:
        """One row of a condensed matrix: entry first + j meets at meetings[places[j]]."""


cdef class Cophenet(Meetings):
    cdef double[::1] out

    cdef void visit(
        self, Py_ssize_t task, Py_ssize_t first, const int32_t* places, Py_ssize_t count,
        const int32_t* meetings,
    ) noexcept nogil:
        cdef Py_ssize_t j
        for j in range(count):
            self.out[first + j] = self.heights[meetings[places[j]]]


cdef class Loss(Meetings):
    cdef double[::1] partial
    cdef bint weighted

    cdef void visit(
        self, Py_ssize_t task, Py_ssize_t first, const int32_t* places, Py_ssize_t count,
        const int32_t* meetings,
    ) noexcept nogil:
        cdef double error, total = 0
        cdef Py_ssize_t j
        for j in range(count):
            error = self.heights[meetings[places[j]]] - self.distances[first + j]
            total += (self.weights[first + j] * error if self.weighted else error) * error
        self.partial[task] += total


cdef class Summing(Meetings):
    cdef double[:, :, ::1] partial
    cdef bint weighted

    cdef void visit(
        self, Py_ssize_t task, Py_ssize_t first, const int32_t* places, Py_ssize_t count,
        const int32_t* meetings,
    ) noexcept nogil:
        cdef Sums* sums = <Sums*>&self.partial[task, 0, 0]
        cdef Py_ssize_t j, row
        cdef double weight
        for j in range(count):
            row, weight = meetings[places[j]], self.weights[first + j] if self.weighted else 1
            sums[row] = plus(sums[row], Sums(weight, weight * self.distances[first + j]))


def cophenet(drawing, heights, double[::1] out, call):
    cdef Cophenet job = Cophenet(drawing, call)
    job.heights, job.out = heights, out
    job.team.map(job, job.tasks, 1.0)


def loss(drawing, heights, targets, call):
    cdef Loss job = Loss(drawing, call)
    job.heights, job.distances, job.weights = heights, targets.distances, targets.weights
    job.partial, job.weighted = np.zeros(job.tasks), targets.weights is not None
    job.team.map(job, job.tasks, 1.0)
    cdef double total = 0
    cdef Py_ssize_t task
    for task in range(job.tasks):
        total += job.partial[task]
    return total


def node_sums(drawing, targets, call):
    cdef Summing job = Summing(drawing, call)
    partial = np.zeros((job.tasks, job.n - 1, 2))
    job.distances, job.weights = targets.distances, targets.weights
    job.partial, job.weighted = partial, targets.weights is not None
    job.team.map(job, job.tasks, 1.0)
    return partial.sum(axis=0)
