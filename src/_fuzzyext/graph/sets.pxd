# Disjoint sets in one array: a member holds another member, and a root holds minus its set's size.

cdef inline void separate(int* sets, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        sets[i] = -1


cdef inline int step_to_root(const int* sets, int member) noexcept nogil:
    cdef int above = sets[member]
    return above ^ (above ^ member) & above >> 31


cdef inline int root_of(int* sets, int member) noexcept nogil:
    """Nearly every path has at most two steps. They take no branch, which would be a guess."""
    cdef int root = step_to_root(sets, step_to_root(sets, member))
    while sets[root] >= 0:
        sets[root] = step_to_root(sets, sets[root])
        root = sets[root]
    sets[member] = root ^ (root ^ sets[member]) & sets[member] >> 31
    return root


cdef inline int unite(int* sets, int a, int b) noexcept nogil:
    """Joins two different roots, and returns the one of the smaller set, which is root no more."""
    cdef int smaller = a if sets[a] > sets[b] else b
    cdef int larger = a ^ b ^ smaller
    sets[larger] += sets[smaller]
    sets[smaller] = larger
    return smaller
