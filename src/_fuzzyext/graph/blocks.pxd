cimport cython

from _fuzzyext.graph.links cimport Links
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    BLOCK_BITS = 13  # a block's points and links, and the room to sort them, fit in half a megabyte
    BLOCK = 1 << BLOCK_BITS  # points
    OUTSIDE = BLOCK  # stands for every point of another block


@cython.final
cdef class Blocks(Job):
    cdef Arena arena
    cdef Links links
    cdef Py_ssize_t size  # the number of points
    cdef Py_ssize_t count  # 0 if blocks would not help
    cdef Py_ssize_t fullest  # the most links that a block has
    cdef unsigned* listed  # link numbers, by block and then in order
    cdef Py_ssize_t* starts  # of each block in that list, and its end
    cdef Py_ssize_t chunks
    cdef Py_ssize_t* offsets  # by chunk of links, then by block

    cdef inline int points_in(self, Py_ssize_t block) noexcept nogil:
        return <int>min(self.size - block * BLOCK, BLOCK)


cdef inline unsigned within(Py_ssize_t block, int point) noexcept nogil:
    """The point's number in the block, or OUTSIDE."""
    return min(<unsigned>(point - block * BLOCK), <unsigned>OUTSIDE)
