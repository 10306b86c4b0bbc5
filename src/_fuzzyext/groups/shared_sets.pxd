# Disjoint sets that threads join at once. Each member holds a smaller member, and a root itself.
# A member never leaves its set, so two that ever showed the same root are together for good.

from libc.stdint cimport int64_t

from _fuzzyext.runtime.threads cimport atomic_read, atomic_replace


cdef inline int64_t shared_root(int64_t* sets, int64_t member) noexcept nogil:
    cdef int64_t higher, above = atomic_read(sets + member)
    while True:
        higher = atomic_read(sets + above)
        if higher == above:
            return above
        atomic_replace(sets + member, above, higher)  # shortens the path, unless another did
        member, above = above, higher


cdef inline bint apart(int64_t* sets, int64_t a, int64_t b) noexcept nogil:
    """False is final. True may be out of date already."""
    return shared_root(sets, a) != shared_root(sets, b)


cdef inline void join(int64_t* sets, int64_t a, int64_t b) noexcept nogil:
    while True:
        a, b = shared_root(sets, a), shared_root(sets, b)
        if a == b or atomic_replace(sets + max(a, b), max(a, b), min(a, b)):
            return
