cimport cython

from _fuzzyext.graph.blocks cimport Blocks
from _fuzzyext.graph.links cimport Links
from _fuzzyext.graph.sorting cimport Keyed
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    CHUNK = 1 << 15  # links, in a task that reads the result

# A class is named after one of its points. When two classes join, one of the two names ends.
ctypedef struct Member:
    double joins  # the weight at which this point's name ends; infinite if it never does
    int parent  # the name that takes over
    unsigned link  # the link that joins the two classes

# A shortcut along the chain of parents.
ctypedef struct Jump:
    int target, depth


@cython.final
cdef class Kruskal(Job):
    cdef Arena arena
    cdef Links links
    cdef Member* members  # by point
    cdef int* ended  # by link: the name that it ends; negative if it joins nothing
    cdef Py_ssize_t chunks
    cdef Py_ssize_t* joins_before  # each chunk of links, and the end

    cdef const int* priority
    cdef Blocks blocks
    cdef bint seams_joined
    cdef int* sets
    cdef unsigned char* is_open  # by name
    cdef Jump* jumps  # by name, for those that are open
    cdef Keyed* rooms  # to sort a block, for each worker

    cdef int solve(
        self, Links links, Py_ssize_t size, const int* priority, Member* members, Team team
    ) except -1
    cdef void begin(self, int start, int stop) noexcept nogil
    cdef void join(self, int ending, int staying, Keyed link) noexcept nogil
    cdef void join_block(self, Py_ssize_t block, Keyed* links) noexcept nogil
    cdef int join_seams(self, Team team) except -1
    cdef void find_parents(self, Py_ssize_t block) noexcept nogil
