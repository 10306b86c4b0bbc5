"""From links that connect all points to the arrays of `Merges`."""

import numpy as np

cimport cython

from _fuzzyext.graph.kruskal cimport CHUNK, Kruskal, Member
from _fuzzyext.graph.links cimport Links
from _fuzzyext.graph.sorting cimport Keyed, sort_together
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team


@cython.final
cdef class Listing(Job):
    """Lists each join as its weight, the object whose name ends, and that object's parent."""

    cdef Kruskal kruskal
    cdef const int* objects
    cdef Keyed* joins

    cdef int run(self, Py_ssize_t chunk, int worker) except -1 nogil:
        cdef Py_ssize_t k, at = self.kruskal.joins_before[chunk]
        cdef Member member
        cdef int point
        for k in range(chunk * CHUNK, min((chunk + 1) * CHUNK, self.kruskal.links.count)):
            point = self.kruskal.ended[k]
            if point >= 0:
                member = self.kruskal.members[point]
                self.joins[at] = Keyed(
                    member.joins, self.objects[point], self.objects[member.parent]
                )
                at += 1
        return 0


@cython.final
cdef class Ranking(Job):
    """Writes sorted joins to the arrays. The lightest has the highest value."""

    cdef const Keyed* joins
    cdef Py_ssize_t count
    cdef double top
    cdef int[::1] parent, rank
    cdef double[::1] values

    cdef int run(self, Py_ssize_t chunk, int worker) except -1 nogil:
        cdef Py_ssize_t k
        cdef Keyed join
        for k in range(chunk * CHUNK, min((chunk + 1) * CHUNK, self.count)):
            join = self.joins[self.count - 1 - k]
            self.parent[join.first], self.rank[join.first] = join.second, <int>k
            self.values[k] = self.top - join.weight
        return 0


cdef int list_joins(Links links, const int[::1] objects, Keyed* joins, Team team) except -1:
    cdef Arena arena = Arena()
    cdef Listing job = Listing()
    cdef Py_ssize_t points = objects.shape[0]
    job.kruskal, job.objects, job.joins = Kruskal(), &objects[0], joins
    job.kruskal.solve(links, points, job.objects, <Member*>arena.take(points, sizeof(Member)), team)
    if job.kruskal.joins_before[job.kruskal.chunks] != points - 1:
        raise RuntimeError("the links do not connect all points")
    return team.map(job, job.kruskal.chunks)


def merge_list(Links links, Py_ssize_t size, double top, call, order=None, twins=None):
    """The fields of `Merges` for `size` objects, with the values top - weight.

    The links' ends are objects, or places in an `order` of objects. The objects that it leaves out
    join their `twins` at weight 0.
    """
    cdef Team team = Team(call, 30.0 * max(links.count, size))  # ns for each
    cdef Arena arena = Arena()
    cdef Ranking job = Ranking()
    cdef Keyed* joins = <Keyed*>arena.take(size, sizeof(Keyed))
    cdef const int[::1] twin
    cdef Py_ssize_t k, listed = 0
    if order is None:
        order = np.arange(size, dtype=np.int32)
    if len(order) < size:
        twin = twins
        for k in range(size):
            joins[listed] = Keyed(0, <unsigned>k, twin[k])
            listed += twin[k] != k
    list_joins(links, order, joins + listed, team)
    sort_together(joins, size - 1, team)
    result = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size - 1)
    job.parent, job.rank, job.values = result
    job.joins, job.count, job.top = joins, size - 1, top
    job.parent[0], job.rank[0] = 0, -1
    team.map(job, (job.count + CHUNK - 1) // CHUNK)
    return result
