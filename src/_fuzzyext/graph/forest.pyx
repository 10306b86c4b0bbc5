"""The lightest spanning forest of some links, and its classes at every weight."""

import numpy as np

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from _fuzzyext.graph.kruskal cimport CHUNK, Kruskal
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job, Team


@cython.final
cdef class Keeping(Job):
    """Copies the links that join classes, and gives the members their new numbers."""

    cdef Kruskal kruskal
    cdef Links kept

    cdef int run(self, Py_ssize_t chunk, int worker) except -1 nogil:
        cdef Py_ssize_t k, at = self.kruskal.joins_before[chunk]
        for k in range(chunk * CHUNK, min((chunk + 1) * CHUNK, self.kruskal.links.count)):
            if self.kruskal.ended[k] >= 0:
                self.kept.items[at] = self.kruskal.links.items[k]
                self.kruskal.members[self.kruskal.ended[k]].link = <unsigned>at
                at += 1
        return 0


@cython.final
cdef class Forest:
    """Of links between points numbered below `size`. Of tied links, the earlier is preferred."""

    def __init__(self, Links links, Py_ssize_t size, call):
        cdef Team team = Team(call, 30.0 * links.count)  # ns for each
        cdef Keeping job = Keeping()
        self.arena, self.links, self.size = Arena(), Links(), size
        self.members = <Member*>self.arena.take(size, sizeof(Member))
        job.kruskal, job.kept = Kruskal(), self.links
        job.kruskal.solve(links, size, NULL, self.members, team)
        self.links.reserve(job.kruskal.joins_before[job.kruskal.chunks])
        self.links.count = job.kruskal.joins_before[job.kruskal.chunks]
        team.map(job, job.kruskal.chunks)

    cdef void heights(self, int* points, Py_ssize_t count, int other, double* out) noexcept nogil:
        """From each point to the other, all a step at a time, so that no branch is a guess.

        Uses up the list of points.
        """
        cdef int others[MOST_AT_ONCE]
        cdef int places[MOST_AT_ONCE]
        cdef Py_ssize_t k, left = 0
        cdef int a, b, place
        cdef double weight
        for k in range(count):
            points[left], others[left], places[left], out[k] = points[k], other, <int>k, 0
            left += points[k] != other
        while left:
            count, left = left, 0
            for k in range(count):
                a, b, place = points[k], others[k], places[k]
                out[place] = weight = self.climb(&a, &b)
                points[left], others[left], places[left] = a, b, place
                left += (a != b) & (weight < INFINITY)

    def classes_at(self, const int[::1] points, double weight):
        result = np.empty(points.shape[0], np.int32)
        cdef int[::1] classes = result
        cdef Py_ssize_t k
        with nogil:
            for k in range(points.shape[0]):
                heed_ctrl_c(k)
                classes[k] = self.class_at(points[k], weight)
        return result

    def __reduce__(self):
        return restored, (self.links, PyBytes_FromStringAndSize(
            <const char*>self.members, self.size * sizeof(Member)
        ))

    def __sizeof__(self):
        return self.size * sizeof(Member) + self.links.__sizeof__()

    def height_of(self, points):
        """The weight from which these points all share a class."""
        cdef int point, first = points[0]
        cdef double height = 0
        for point in points:
            height = max(height, self.height(first, point))
        return height


def restored(Links links, bytes members):
    cdef Forest forest = Forest.__new__(Forest)
    forest.arena, forest.links, forest.size = Arena(), links, len(members) // sizeof(Member)
    forest.members = <Member*>forest.arena.take(forest.size, sizeof(Member))
    memcpy(forest.members, <const char*>members, len(members))
    return forest
