# The candidates for the next merge, in a heap with the cheapest first.

from libc.stdint cimport int32_t

from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    BRANCHES = 4  # one cache line of candidates

ctypedef struct Candidate:
    double cost
    int32_t node, partner


cdef inline void sink(
    Candidate* heap, Py_ssize_t count, Py_ssize_t at, Candidate candidate
) noexcept nogil:
    """It stays above its equals, so that among ties a fresh candidate is taken at once."""
    cdef Py_ssize_t child, least
    while BRANCHES * at + 1 < count:
        least = BRANCHES * at + 1
        for child in range(least, least + BRANCHES):
            prefetch(heap + min(BRANCHES * child + 1, count))
        for child in range(least + 1, min(least + BRANCHES, count)):
            least = child if heap[child].cost < heap[least].cost else least
        if heap[least].cost >= candidate.cost:
            break
        heap[at] = heap[least]
        at = least
    heap[at] = candidate


cdef inline void heapify(Candidate* heap, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t at
    for at in reversed(range(count // BRANCHES + 1)):
        sink(heap, count, at, heap[at])


cdef inline void drop_head(Candidate* heap, Py_ssize_t* count) noexcept nogil:
    count[0] -= 1
    sink(heap, count[0], 0, heap[count[0]])


cdef inline void push(Candidate* heap, Py_ssize_t* count, Candidate candidate) noexcept nogil:
    """It rises above its equals, for the same reason."""
    cdef Py_ssize_t at = count[0]
    while at and heap[(at - 1) // BRANCHES].cost >= candidate.cost:
        heap[at] = heap[(at - 1) // BRANCHES]
        at = (at - 1) // BRANCHES
    heap[at] = candidate
    count[0] += 1
