"""The lightest spanning forest of some links (Kruskal's algorithm), and its classes."""

import numpy as np

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from _fuzzyext.graph.links cimport Link
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    AHEAD = 12


cdef inline void look_ahead(Links links, Py_ssize_t k, const int* sets) noexcept nogil:
    if k + AHEAD < links.count:
        prefetch(sets + links.items[k + AHEAD].tail)
        prefetch(sets + links.items[k + AHEAD].head)


@cython.final
cdef class Forest:
    """Takes over the links, which join points numbered below `size`, and keeps its own."""

    def __init__(self, Links links, Py_ssize_t size, call):
        cdef Team team = Team(call, 20.0 * links.count)
        cdef Arena scratch = Arena()
        cdef int* sets = <int*>scratch.take(size, sizeof(int))
        cdef Py_ssize_t k, kept = 0
        cdef int a, b, smaller
        cdef Link link
        self.arena, self.links, self.size = Arena(), links, size
        self.members = <Member*>self.arena.take(size, sizeof(Member))
        links.sort(team)
        with nogil:
            separate(sets, size)
            for k in range(links.count):
                heed_ctrl_c(k)
                look_ahead(links, k, sets)
                link = links.items[k]
                a, b = root_of(sets, link.tail), root_of(sets, link.head)
                if a != b and link.weight < INFINITY:
                    smaller = unite(sets, a, b)
                    self.members[smaller] = Member(link.weight, sets[smaller], <int>kept)
                    links.items[kept] = link
                    kept += 1
            for k in range(size):
                if sets[k] < 0:
                    self.members[k] = Member(INFINITY, <int>k, 0)
        links.count = kept
        links.trim()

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


def merge_list(Links links, Py_ssize_t size, double top, call):
    """The fields of `Merges`, with the values top - weight, from links that connect all points."""
    cdef Team team = Team(call, 20.0 * links.count)
    cdef Arena scratch = Arena()
    cdef int* sets = <int*>scratch.take(size, sizeof(int))
    result = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size - 1)
    cdef int[::1] parent = result[0], rank = result[1]
    cdef double[::1] values = result[2]
    cdef Py_ssize_t k, left = size - 1
    cdef int a, b
    links.sort(team)
    with nogil:
        separate(sets, size)
        parent[0], rank[0] = 0, -1
        for k in range(links.count):
            heed_ctrl_c(k)
            look_ahead(links, k, sets)
            a, b = root_of(sets, links.items[k].tail), root_of(sets, links.items[k].head)
            if a != b:
                # The root of a class is its first point.
                a, b = min(a, b), max(a, b)
                left -= 1
                sets[b], parent[b], rank[b] = a, a, <int>left
                values[left] = top - links.items[k].weight
    if left:
        raise RuntimeError("the links do not connect all points")
    return result
