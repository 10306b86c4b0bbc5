from libc.stdint cimport uint64_t

from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.links cimport Links
from _fuzzyext.index.index cimport Index
from _fuzzyext.pairs.shortlists cimport Shortlists
from _fuzzyext.runtime.memory cimport Arena

cdef enum:
    NEIGHBOURS = 4  # for each point; as many as the ranking kernel finds in one pass

# An edge within a batch, between two of its components.
ctypedef struct Edge:
    uint64_t key  # the leading bits of its weight, then its place in the lists of neighbours
    int a, b

# A task's points, with a worker's scratch space for them.
ctypedef struct Batch:
    int start, stop
    Shortlists neighbours
    double* factors  # that put raw distances in the order of their weights
    Edge* edges
    uint64_t* lightest  # by component
    int* sets  # the components, numbered from the batch's start
    int* roots  # those components that have an edge left


cdef int make_batch(Batch* batch, Index index, Arena arena) except -1
# Appends the edges that leave the batch, and returns their number. Then appends a light spanning
# forest of the others, whose components it leaves in `sets`. The links have only their ends.
cdef Py_ssize_t join_batch(Batch batch, Weights weights, Links out) except -1 nogil
