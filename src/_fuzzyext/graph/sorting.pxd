from _fuzzyext.runtime.threads cimport Team

# A weight, and two numbers that travel with it.
ctypedef struct Keyed:
    double weight
    unsigned first, second

# Both sort by weight, and keep ties in their order. `spare` has room for as many items.
cdef void sort_alone(Keyed* items, Keyed* spare, Py_ssize_t count) noexcept nogil
cdef int sort_together(Keyed* items, Py_ssize_t count, Team team) except -1
