cimport cython

from _fuzzyext.graph.links cimport Link, Links
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Team

# Links whose ends are apart at the weight `low`, and strongly connected at `high`.
ctypedef struct Part:
    Link* links
    Py_ssize_t count
    double low, high

ctypedef struct Stub:
    unsigned degree
    unsigned links  # the exclusive or of their numbers: with one link left, that link

ctypedef struct Frame:
    int vertex, number
    unsigned next_arc


@cython.final
cdef class Decomposition:
    cdef Arena arena
    cdef int worker
    cdef Team team
    cdef Links out
    cdef Py_ssize_t steps
    cdef int* vertex_of  # by point; -1 between parts
    cdef int* point_of  # by vertex, as are the next three
    cdef Stub* stubs
    cdef unsigned* first_arc
    cdef int* low
    cdef int* heads
    cdef int* stack
    cdef Frame* frames

    cdef int step(self) except -1 nogil
    cdef int solve(self, Part whole) except -1 nogil
    cdef int halve(self, Part part, Part* halves) except -1 nogil
    cdef int emit(self, Link link, double weight) except -1 nogil
    cdef int number_vertices(self, Link* links, Py_ssize_t count) except -1 nogil
    cdef int attach(self, int point, unsigned link, int* vertices) noexcept nogil
    cdef Py_ssize_t peel(self, Link* links, Py_ssize_t count, int vertices) except -1 nogil
    cdef int sweep(self, Part part, int vertices) except -1 nogil
    cdef int list_arcs(
        self, const Link* links, Py_ssize_t count, int vertices, double weight
    ) except -1 nogil
    cdef int find_components(self, int vertices) except -1 nogil
    cdef int divide(
        self, Link* links, Py_ssize_t count, double middle, Py_ssize_t* inside, Py_ssize_t* between
    ) except -1 nogil
