"""Lists of links."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

from _fuzzyext.graph.sorting cimport Keyed, sort_together
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job

LINK = np.dtype([("weight", "f8"), ("early", "f8"), ("tail", "i4"), ("head", "i4")])

cdef enum:
    CHUNK = 1 << 15  # links that a task copies: about a millisecond
    LONG = 1 << 18  # links; an arena's huge pages are then worth taking the GIL for


@cython.final
@cython.no_gc_clear
cdef class Links:
    def __dealloc__(self):
        if self.arena is None:
            free(self.items)

    def __len__(self):
        return self.count

    def __reduce__(self):
        return from_array, (self.to_array(),)

    def __sizeof__(self):
        return self.capacity * sizeof(Link)

    def to_array(self):
        """A copy, with the fields of `LINK`."""
        array = np.empty(self.count, LINK)
        cdef unsigned char[::1] target = array.view(np.uint8)
        if self.count:
            memcpy(&target[0], self.items, self.count * sizeof(Link))
        return array

    cdef int reserve(self, Py_ssize_t extra) except -1 nogil:
        return self.resize(self.count + extra) if self.count + extra > self.capacity else 0

    cdef int trim(self) except -1 nogil:
        """Gives back its spare room, if that is much."""
        return self.resize(self.count + 1) if 4 * self.capacity > 5 * self.count + 256 else 0

    cdef int resize(self, Py_ssize_t capacity) except -1 nogil:
        cdef void* items
        if capacity < LONG and self.arena is None:
            items = realloc(self.items, capacity * sizeof(Link))
            if items:
                self.items, self.capacity = <Link*>items, capacity
                return 0
        with gil:
            return self.move(capacity)

    cdef int move(self, Py_ssize_t capacity) except -1:
        cdef Arena arena = Arena()
        cdef Link* items = <Link*>arena.take(capacity, sizeof(Link))
        if self.count:
            memcpy(items, self.items, self.count * sizeof(Link))
        if self.arena is None:
            free(self.items)
        self.arena, self.items, self.capacity = arena, items, capacity
        return 0

    cdef int sort(self, Team team) except -1:
        """By weight, with ties in their order."""
        cdef Arena arena = Arena()
        cdef Keyed* keys = <Keyed*>arena.take(self.count, sizeof(Keyed))
        cdef Py_ssize_t k
        for k in range(self.count):
            keys[k] = Keyed(self.items[k].weight, <unsigned>k, 0)
        sort_together(keys, self.count, team)
        cdef Links unsorted = concatenated([self], team)
        with nogil:
            for k in range(self.count):
                heed_ctrl_c(k)
                self.items[k] = unsorted.items[keys[k].first]
        return 0

    def sort_by_weight(self, call):
        self.sort(Team(call, 20.0 * self.count))  # ns for each


cdef int extend(Links links, const void* items, Py_ssize_t count) except -1:
    cdef Py_ssize_t size
    links.reserve(count)
    while count:
        size = min(count, LONG)
        memcpy(links.items + links.count, items, size * sizeof(Link))
        links.count, items, count = links.count + size, <const Link*>items + size, count - size
        PyErr_CheckSignals()
    return 0


def from_array(array):
    cdef const unsigned char[::1] source = array.view(np.uint8)
    cdef Links links = Links()
    if source.shape[0]:
        extend(links, &source[0], len(array))
    return links


# A run of links, and where it goes.
ctypedef struct Piece:
    const Link* source
    Link* target
    Py_ssize_t count


@cython.final
cdef class Copying(Job):
    cdef Piece* pieces

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Piece piece = self.pieces[task]
        memcpy(piece.target, piece.source, piece.count * sizeof(Link))
        return 0


cdef Links concatenated(parts, Team team):
    cdef Arena arena = Arena()
    cdef Copying job = Copying()
    cdef Links part, links = Links()
    cdef Py_ssize_t done, size, pieces = 0
    links.reserve(sum([len(part) for part in parts]))
    job.pieces = <Piece*>arena.take(len(parts) + links.capacity // CHUNK, sizeof(Piece))
    for part in parts:
        done = 0
        while done < part.count:
            size = min(part.count - done, CHUNK)
            job.pieces[pieces] = Piece(part.items + done, links.items + links.count, size)
            links.count, done, pieces = links.count + size, done + size, pieces + 1
    team.map(job, pieces)
    return links


def joined(parts, call):
    """A new list of all the links of these lists, in order."""
    return concatenated(parts, Team(call, 5.0 * sum([len(part) for part in parts])))  # ns for each
