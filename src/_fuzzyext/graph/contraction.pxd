from _fuzzyext.graph.links cimport Links
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team


# What is left of a graph, with its points numbered anew.
cdef class Remainder:
    cdef Arena arena
    cdef Links links
    cdef Py_ssize_t size
    cdef int* points  # the old number of each
    cdef unsigned* places  # of each of its links in the old list


# Makes the links that it settles two-way, and gives the others an infinite weight. Returns those
# that are still in doubt, or None if it has done nothing.
cdef Remainder contract(Links links, Py_ssize_t size, Team team)
