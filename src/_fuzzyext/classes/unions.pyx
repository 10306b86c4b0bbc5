"""Merging classes with their partners."""

import numpy as np

from libc.stdint cimport int64_t

from _fuzzyext.classes.graphs cimport Border, records_of
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c

cdef double DWARFED = 4  # a partner this many times as large hardly changes by a merge


cdef numbered(int* sets, Py_ssize_t count):
    """Each member's set, numbered in order of first appearance."""
    result = np.full(count, -1, np.int32)
    cdef int[::1] labels = result
    cdef int i, root, found = 0
    for i in range(count):
        heed_ctrl_c(i)
        root = root_of(sets, i)
        if labels[root] < 0:
            labels[root] = found
            found += 1
        labels[i] = labels[root]
    return result


def join(const int[::1] partners, const int[::1] joiners, Py_ssize_t most):
    cdef Arena arena = Arena()
    cdef int* sets = <int*>arena.take(partners.shape[0], sizeof(int))
    result = np.empty(joiners.shape[0], np.int32)
    cdef int[::1] joined = result
    cdef Py_ssize_t j, count = 0
    cdef int a, b
    separate(sets, partners.shape[0])
    for j in range(joiners.shape[0]):
        heed_ctrl_c(j)
        a, b = root_of(sets, joiners[j]), root_of(sets, partners[joiners[j]])
        if a != b and count < most:
            unite(sets, a, b)
            joined[count] = joiners[j]
            count += 1
    return numbered(sets, partners.shape[0]), result[:count]


def undisturbed(const double[::1] sizes, const int[::1] partners, const int[::1] joiners):
    cdef Arena arena = Arena()
    cdef char* gone = <char*>arena.zeros(partners.shape[0], 1)
    cdef char* grown = <char*>arena.zeros(partners.shape[0], 1)
    result = np.empty(joiners.shape[0], np.int32)
    cdef int[::1] kept = result
    cdef Py_ssize_t j, count = 0
    cdef int own, other
    for j in range(joiners.shape[0]):
        own, other = joiners[j], partners[joiners[j]]
        if grown[own] or gone[other]:
            continue
        if not grown[other] or sizes[other] >= DWARFED * sizes[own]:
            gone[own] = grown[other] = True
            kept[count] = own
            count += 1
    return result[:count]


def components(graph):
    cdef const int64_t[::1] starts = graph.starts
    cdef const Border* borders = <const Border*>records_of(graph.borders)
    cdef Py_ssize_t count = starts.shape[0] - 1
    cdef Arena arena = Arena()
    cdef int* sets = <int*>arena.take(count, sizeof(int))
    cdef int i, a, b
    cdef int64_t link
    separate(sets, count)
    for i in range(count):
        for link in range(starts[i], starts[i + 1]):
            heed_ctrl_c(link)
            a, b = root_of(sets, i), root_of(sets, borders[link].head)
            if a != b:
                unite(sets, a, b)
    return numbered(sets, count)
