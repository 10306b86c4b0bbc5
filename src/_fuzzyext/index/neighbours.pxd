from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from _fuzzyext.index.index cimport Index


cdef inline uint64_t bits_of(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(double))
    return bits


cdef inline int tag_of(double neighbour) noexcept nogil:
    """The position of a neighbour; -1 if none was found."""
    return <int>(bits_of(neighbour) & 0x7FFFFFFF) if neighbour < 1e299 else -1


# Writes NEIGHBOURS rough raw distances for each point of the leaf, ascending, each tagged with a
# position. With `labels`, by position, only points of another label count, and the search is
# for the nearest one to each point whose label is not negative.
cdef int find_neighbours(
    Index index, int leaf, const double* labels, double* out, int worker
) except -1 nogil


cdef inline double untagged(double neighbour) noexcept nogil:
    cdef uint64_t bits = bits_of(neighbour) >> 32 << 32
    memcpy(&neighbour, &bits, sizeof(double))
    return neighbour
