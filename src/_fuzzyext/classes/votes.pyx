"""Classes spread along the ties, so that their borders settle in the valleys."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t

from _fuzzyext.classes.graphs cimport BATCH, batches
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team, atomic_read, atomic_replace

cdef enum:
    KEPT = 3  # classes for each object, so that memory does not grow with their number
    WHOLE = 1024  # a share is a whole number of these parts, so a faint one ends
    GROUP = 8  # objects that wake together

# An object's shares, the largest first. A share of 0 ends the list.
ctypedef struct Ballot:
    int classes[KEPT]
    int shares[KEPT]


@cython.final
cdef class Spreading(Job):
    cdef const int64_t[::1] starts
    cdef const int[::1] heads
    cdef const float[::1] strengths
    cdef const double[::1] pull
    cdef Py_ssize_t room  # for the classes, and a cache line between workers
    cdef Ballot* ballots[2]  # before and after a step
    cdef int* settled[2]  # an object's class if it has only one, else -1
    cdef double* tallies  # for each worker and class
    cdef int* met  # for each worker, the classes with a tally
    # Only objects near a border can change. The first step looks at all; from then on a group
    # sleeps until an object that it is tied to has changed.
    cdef bint is_first
    cdef int64_t* awake
    cdef char* has_changed

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t group, i, stop = min((task + 1) * BATCH, self.pull.shape[0])
        for group in range(task * BATCH // GROUP, (stop + GROUP - 1) // GROUP):
            if self.is_first or atomic_read(self.awake + group):
                for i in range(group * GROUP, min((group + 1) * GROUP, stop)):
                    self.update(i, worker)
        return 0

    cdef inline void update(self, Py_ssize_t i, int worker) noexcept nogil:
        cdef const int* settled = self.settled[0]
        cdef const int* heads = &self.heads[0]
        cdef int own = settled[i], differs = own < 0
        cdef int64_t link
        for link in range(self.starts[i], self.starts[i + 1] if own >= 0 else 0):
            differs |= settled[heads[link]] ^ own
        if not differs:
            self.settled[1][i] = own
            return
        self.vote(i, self.tallies + worker * self.room, self.met + worker * self.room)
        if self.settled[1][i] != own and not self.has_changed[i]:
            self.has_changed[i] = True
            self.wake(i)
            for link in range(self.starts[i], self.starts[i + 1]):
                self.wake(heads[link])

    cdef inline void wake(self, Py_ssize_t i) noexcept nogil:
        if not atomic_read(self.awake + i // GROUP):
            atomic_replace(self.awake + i // GROUP, 0, 1)

    cdef inline void vote(self, Py_ssize_t i, double* tallies, int* met) noexcept nogil:
        cdef Ballot* result = self.ballots[1] + i
        cdef Ballot ballot
        cdef int64_t link
        cdef int j, t, other, best, found = 0
        cdef double weight, total = 0
        for link in range(self.starts[i], self.starts[i + 1]):
            other = self.heads[link]
            weight = sqrt(<double>self.strengths[link]) * self.pull[other]
            ballot = self.ballot_of(other)
            for t in range(KEPT):
                if not ballot.shares[t]:
                    break
                if not tallies[ballot.classes[t]]:
                    met[found] = ballot.classes[t]
                    found += 1
                tallies[ballot.classes[t]] += weight * ballot.shares[t]
        for j in range(found):
            total += tallies[met[j]]
        for j in range(found):
            tallies[met[j]] = <int>(tallies[met[j]] / total * WHOLE + 0.5)
        for t in range(KEPT):
            best = met[0]
            for j in range(1, found):
                if tallies[met[j]] > tallies[best] or (
                    tallies[met[j]] == tallies[best] and met[j] < best
                ):
                    best = met[j]
            result.classes[t], result.shares[t] = best, <int>tallies[best]
            tallies[best] = 0
        for j in range(found):
            tallies[met[j]] = 0
        self.settled[1][i] = -1 if result.shares[1] else result.classes[0]

    cdef inline Ballot ballot_of(self, Py_ssize_t i) noexcept nogil:
        cdef Ballot ballot
        cdef int t
        if self.settled[0][i] < 0:
            return self.ballots[0][i]
        for t in range(KEPT):
            ballot.classes[t], ballot.shares[t] = self.settled[0][i], 0 if t else WHOLE
        return ballot


def spread(ties, const double[::1] pull, labels, const double[::1] handicaps, int steps, call):
    """Each object's class after the steps, and its share there."""
    cdef Spreading job = Spreading()
    cdef Arena arena = Arena()
    cdef Py_ssize_t i, n = pull.shape[0]
    cdef Team team = Team(call, 2.0 * len(ties.heads))
    job.starts, job.heads, job.strengths, job.pull = ties.starts, ties.heads, ties.strengths, pull
    job.room = handicaps.shape[0] + 16
    job.tallies = <double*>arena.zeros(team.size * job.room, sizeof(double))
    job.met = <int*>arena.take(team.size * job.room, sizeof(int))
    cdef int[:, ::1] settled = np.stack([labels, labels])
    for i in range(2):
        job.ballots[i], job.settled[i] = <Ballot*>arena.take(n, sizeof(Ballot)), &settled[i, 0]
    job.awake = <int64_t*>arena.zeros(n // GROUP + 1, sizeof(int64_t))
    job.has_changed = <char*>arena.zeros(n, 1)
    for step in range(steps):
        job.is_first = step == 0
        team.map(job, batches(n))
        job.ballots[0], job.ballots[1] = job.ballots[1], job.ballots[0]
        job.settled[0], job.settled[1] = job.settled[1], job.settled[0]
    result = np.empty(n, np.int32), np.empty(n)
    cdef int[::1] winners = result[0]
    cdef double[::1] shares = result[1]
    cdef Ballot ballot
    cdef int t, best
    for i in range(n):
        ballot, best = job.ballot_of(i), 0
        for t in range(1, KEPT):
            if ballot.shares[t] and (
                ballot.shares[t] - WHOLE * handicaps[ballot.classes[t]]
                > ballot.shares[best] - WHOLE * handicaps[ballot.classes[best]]
            ):
                best = t
        winners[i], shares[i] = ballot.classes[best], ballot.shares[best] / <double>WHOLE
    return result
