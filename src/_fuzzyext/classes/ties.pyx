"""Lists of neighbours become a symmetric graph of ties."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t
from libc.stdlib cimport qsort

from _fuzzyext.classes.graphs cimport BATCH, batches
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team, atomic_add

cdef double LEAST_SLACK = 1e-9  # a neighbour this near the last one's distance is level with it
cdef double ONE_SIDED = 0.05  # the part of a closeness that counts without being returned

cdef enum:
    SHORT_LIST = 24  # up to here an insertion sort beats `qsort`

# An object's closeness to a neighbour at distance d is (radius - d) / slack * k, or 1 if no
# neighbour is nearer than the last.
ctypedef struct Ramp:
    double radius, slack

# A tie from an object that lists another which does not list it.
ctypedef struct Unreturned:
    int row, tail
    float strength


@cython.final
cdef class Surveying(Job):
    cdef const double[:, ::1] distances
    cdef int[::1] inside
    cdef double[::1] lengths, flatness

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, j, k = self.distances.shape[1]
        cdef double total, radius
        cdef int inside
        for i in range(task * BATCH, min((task + 1) * BATCH, self.distances.shape[0])):
            total, inside, radius = 0, 0, self.distances[i, k - 1]
            for j in range(k):
                total += self.distances[i, j]
                inside += self.distances[i, j] < radius * (1 - LEAST_SLACK)
            self.inside[i], self.lengths[i] = inside or <int>k, total / k
            self.flatness[i] = radius / (total / k) - 1 if inside else 0
        return 0


def survey(const double[:, ::1] distances, call):
    """The fields of `Surroundings`."""
    cdef Py_ssize_t n = distances.shape[0]
    cdef Surveying job = Surveying()
    result = np.empty(n, np.int32), np.empty(n), np.empty(n)
    job.distances = distances
    job.inside, job.lengths, job.flatness = result
    Team(call, 1.0 * n * distances.shape[1]).map(job, batches(n))
    return result


@cython.final
cdef class Averaging(Job):
    cdef const int[:, ::1] nearest
    cdef const int[::1] inside
    cdef double[::1] before, after

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, j
        cdef const double* before = &self.before[0]
        cdef const int* nearest
        cdef double total
        for i in range(task * BATCH, min((task + 1) * BATCH, self.nearest.shape[0])):
            total, nearest = before[i], &self.nearest[i, 0]
            for j in range(self.inside[i]):
                total += before[nearest[j]]
            self.after[i] = total / (self.inside[i] + 1)
        return 0


def averaged(values, const int[:, ::1] nearest, const int[::1] inside, int steps, call):
    cdef Averaging job = Averaging()
    cdef Team team = Team(call, 1.0 * nearest.shape[0] * nearest.shape[1])
    job.nearest, job.inside = nearest, inside
    before, after = values.copy(), np.empty_like(values)
    for _ in range(steps):
        job.before, job.after = before, after
        team.map(job, batches(nearest.shape[0]))
        before, after = after, before
    return before


cdef int by_row(const void* a, const void* b) noexcept nogil:
    return (<const Unreturned*>a).row - (<const Unreturned*>b).row


cdef void sort_by_row(Unreturned* ties, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef Unreturned moved
    if count > SHORT_LIST:
        qsort(ties, count, sizeof(Unreturned), by_row)
        return
    for i in range(1, count):
        moved, j = ties[i], i
        while j and ties[j - 1].row > moved.row:
            ties[j] = ties[j - 1]
            j -= 1
        ties[j] = moved


ctypedef enum Step:
    RAMPS
    COUNT
    LIST
    APPEND


@cython.final
cdef class Tying(Job):
    """An object's own neighbours come first in its ties, and then the unreturned ones by row."""

    cdef Step step
    cdef const int[:, ::1] nearest
    cdef const double[:, ::1] distances
    cdef const int[::1] inside, rows
    cdef Ramp* ramps
    cdef signed char* places  # of the object among each of its neighbours' neighbours, or -1
    cdef int64_t[::1] counts  # of the unreturned ties to each object; later, the end of their room
    cdef Unreturned* unreturned
    cdef int64_t[::1] starts
    cdef int[::1] heads, favourites
    cdef float[::1] strengths

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef int i
        for i in range(task * BATCH, min((task + 1) * BATCH, self.nearest.shape[0])):
            if self.step == RAMPS:
                self.fit_ramp(i)
            elif self.step == COUNT:
                self.count(i)
            elif self.step == LIST:
                self.list_own(i)
            else:
                self.append_unreturned(i)
        return 0

    cdef inline void fit_ramp(self, int i) noexcept nogil:
        """Closeness falls to 0 at the last neighbour, and its mean is 1."""
        cdef Py_ssize_t j, k = self.nearest.shape[1]
        cdef double total = 0, radius = self.distances[i, k - 1]
        for j in range(self.inside[i]):
            total += radius - self.distances[i, j]
        self.ramps[i] = Ramp(radius, 0 if self.inside[i] == k else total)

    cdef inline double closeness(self, int i, Py_ssize_t j) noexcept nogil:
        cdef const Ramp* ramp = self.ramps + i
        if not ramp.slack:
            return 1
        return (ramp.radius - self.distances[i, j]) / ramp.slack * self.nearest.shape[1]

    cdef inline void count(self, int i) noexcept nogil:
        cdef Py_ssize_t j, k = self.nearest.shape[1]
        cdef const int* theirs
        cdef int other, t, place
        for j in range(self.inside[i]):
            other, place = self.nearest[i, j], -1
            theirs = &self.nearest[other, 0]
            for t in range(<int>k):  # a sum without an early exit, which vectorises
                place += (t + 1) & -<int>(theirs[t] == i)
            if place < 0 or place >= self.inside[other]:
                place = -1
                atomic_add(&self.counts[other], 1)
            self.places[i * k + j] = <signed char>place

    cdef inline void list_own(self, int i) noexcept nogil:
        cdef Py_ssize_t j, k = self.nearest.shape[1]
        cdef int64_t start = self.starts[i]
        cdef double own, returned
        cdef float strength, strongest = -1
        cdef int other, place
        for j in range(self.inside[i]):
            other, place = self.nearest[i, j], self.places[i * k + j]
            own = self.closeness(i, j)
            returned = 0 if place < 0 else self.closeness(other, place)
            strength = <float>(own * returned + ONE_SIDED * (own + returned))
            self.heads[start + j], self.strengths[start + j] = other, strength
            if place < 0:
                self.unreturned[atomic_add(&self.counts[other], 1)] = Unreturned(
                    self.rows[i], i, strength
                )
            if strength > strongest or (
                strength == strongest and self.rows[other] < self.rows[self.favourites[i]]
            ):
                strongest, self.favourites[i] = strength, other

    cdef inline void append_unreturned(self, int i) noexcept nogil:
        cdef int64_t j, start = self.starts[i] + self.inside[i]
        cdef int64_t count = self.starts[i + 1] - start
        cdef Unreturned* ties = self.unreturned + self.counts[i] - count
        sort_by_row(ties, count)
        for j in range(count):
            self.heads[start + j], self.strengths[start + j] = ties[j].tail, ties[j].strength

    cdef int take(self, Step step, Team team) except -1:
        self.step = step
        return team.map(self, batches(self.nearest.shape[0]))


def tie(neighbours, const int[::1] inside, call):
    """The fields of `Ties`."""
    cdef Tying job = Tying()
    cdef Arena arena = Arena()
    job.nearest, job.distances = neighbours.nearest, neighbours.distances
    job.inside, job.rows = inside, neighbours.order
    cdef Py_ssize_t i, n = job.nearest.shape[0], k = job.nearest.shape[1]
    cdef Team team = Team(call, 8.0 * n * k)
    job.ramps = <Ramp*>arena.take(n, sizeof(Ramp))
    job.places = <signed char*>arena.take(n * k, 1)
    job.counts = np.zeros(n, np.int64)
    job.take(RAMPS, team)
    job.take(COUNT, team)

    starts = job.starts = np.empty(n + 1, np.int64)
    cdef int64_t total = 0, unreturned = 0, count
    for i in range(n):
        count = job.counts[i]
        job.starts[i], job.counts[i] = total, unreturned
        total += inside[i] + count
        unreturned += count
    job.starts[n] = total
    result = np.empty(total, np.int32), np.empty(total, np.float32), np.empty(n, np.int32)
    job.heads, job.strengths, job.favourites = result
    job.unreturned = <Unreturned*>arena.take(unreturned, sizeof(Unreturned))
    job.take(LIST, team)
    job.take(APPEND, team)
    return starts, *result
