# Disjoint sets in one array: a member holds another member, and a root holds minus its set's size.

cdef inline void separate(int* sets, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        sets[i] = -1


cdef inline int root_of(int* sets, int member) noexcept nogil:
    cdef int above = sets[member]
    while above >= 0:
        if sets[above] < 0:
            return above
        sets[member] = sets[above]
        member = sets[above]
        above = sets[member]
    return member


cdef inline int unite(int* sets, int a, int b) noexcept nogil:
    """Joins two different roots, and returns the one of the smaller set, which is root no more."""
    cdef int smaller = a if sets[a] > sets[b] else b
    cdef int larger = a ^ b ^ smaller
    sets[larger] += sets[smaller]
    sets[smaller] = larger
    return smaller
