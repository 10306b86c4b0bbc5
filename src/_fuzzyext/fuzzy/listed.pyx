"""The part of the band that is in a survey's near lists, and the order that suits the rest."""

import numpy as np

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.band cimport Band
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.graph.links cimport Links
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.survey cimport Survey
from _fuzzyext.index.tiles cimport SIDE_BY_SIDE, measure_from
from _fuzzyext.runtime.grid cimport parts
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.search_kernels cimport tag_of
from _fuzzyext.simd.survey_kernels cimport Keeper, above, below, keys_of

from _fuzzyext.graph.links import joined

cdef enum:
    POINTS = 1024  # in a task. Each has its own band, so what is kept depends on no thread
    LARGE_CLASS = 64  # a third of a leaf: smaller classes get no leaves of their own anyway


@cython.final
cdef class Listing(Job):
    cdef Index index
    cdef Weights weights
    cdef Band known
    cdef Keeper near
    cdef Py_ssize_t first, stop
    cdef list found  # each task's Links

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        with gil:
            self.found[task] = self.links_of(task, worker)
        return 0

    cdef Links links_of(self, Py_ssize_t task, int worker):
        cdef Band band = Band(self.known.forest, self.known.directed, known=self.known)
        cdef Links links = Links()
        cdef Py_ssize_t i
        with nogil:
            for i in range(task * POINTS, min((task + 1) * POINTS, self.index.tree.count)):
                self.index.team.check(worker)
                self.offer_list(self.index.desks[worker], <int>i, band)
        band.close()
        band.export(links, 0, band.taken.count)
        return links

    cdef int offer_list(self, Desk* desk, int i, Band band) except -1 nogil:
        cdef const double* keys = keys_of(&self.near, i)
        cdef int others[SIDE_BY_SIDE]
        cdef double raws[SIDE_BY_SIDE]
        cdef Py_ssize_t place, k, count = 0
        for place in range(self.first, self.stop):
            others[count] = tag_of(keys[place])
            count += self.wanted(i, others[count], keys[place], band)
            if count == SIDE_BY_SIDE or (count and place == self.stop - 1):
                measure_from(self.index, desk, i, others, count, raws)
                for k in range(count):
                    band.offer(self.weights.link(i, others[k], raws[k]))
                band.flush()
                count = 0
        return 0

    cdef bint wanted(self, int i, int j, double key, Band band) noexcept nogil:
        """Whether the pair could matter, unless the earlier point lists it, by now, as well."""
        if j < i and above(key) < below(keys_of(&self.near, j)[self.stop - 1]):
            return False
        return band.wants_link(self.weights.link(i, j, max(below(key), 0.0)))


def listed_links(Survey survey, Weights weights, Band known, Py_ssize_t first, Py_ssize_t stop):
    """The links at these places of the near lists that a band and its forest leave wanted.

    The places before `first` must have had their turn.
    """
    cdef Listing job = Listing()
    job.index, job.near, job.weights, job.known = survey.index, survey.near, weights, known
    job.first, job.stop = first, stop
    job.found = [None] * parts(job.index.tree.count, POINTS)
    job.index.team.map(job, len(job.found))
    return joined(job.found, job.index.team.call)


def islands(Forest forest):
    """One point of each of the forest's trees."""
    cdef Py_ssize_t i
    return np.array(
        [i for i in range(forest.size) if forest.members[i].joins == INFINITY], np.int32
    )


def class_order(Forest forest):
    """The points of a connected forest, so that at every weight each class is a run.

    Of two classes that join the larger comes first, so a point that joins late comes late.
    Also returns, for each place, the number of its *stretch*. One ends wherever a large class does,
    if that joins another.
    """
    links = forest.links.to_array()
    links = links[links["weight"].argsort(kind="stable")]
    cdef const int[:] tails = links["tail"], heads = links["head"]
    cdef int[::1] last = np.arange(forest.size, dtype=np.int32)  # of the run that a root begins
    cdef int[::1] following = np.zeros(forest.size, np.int32)
    cdef unsigned char[::1] ends = np.zeros(forest.size, np.uint8)
    cdef Arena arena = Arena()
    cdef int* sets = <int*>arena.take(forest.size, sizeof(int))
    cdef Py_ssize_t k
    cdef int a, b, smaller, root = 0
    separate(sets, forest.size)
    for k in range(tails.shape[0]):
        a, b = root_of(sets, tails[k]), root_of(sets, heads[k])
        if min(-sets[a], -sets[b]) >= LARGE_CLASS:
            ends[last[a]] = ends[last[b]] = True
        smaller = unite(sets, a, b)
        root = sets[smaller]
        following[last[root]] = smaller
        last[root] = last[smaller]
    result = np.empty(forest.size, np.int32)
    cdef int[::1] order = result
    for k in range(forest.size):
        order[k], root = root, following[root]
    ending = np.take(ends, result)
    return result, ending.cumsum(dtype=np.int32) - ending
