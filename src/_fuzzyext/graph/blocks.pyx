"""Links, listed by the blocks of consecutive points that they touch.

Points that are numbered along a kd-tree have most of their links inside their own block. Threads
can then settle most of a graph block by block, in cache, and leave only the seams to one of them.
"""

cimport cython

from _fuzzyext.graph.links cimport Link
from _fuzzyext.runtime.threads cimport Team

cdef enum:
    CHUNKS_PER_THREAD = 4  # enough to even out the threads' shares
    FEW_SEAMS = 3  # a seam is sorted three times, so blocks pay if under one link in 3 is one
    MOST_LINKS = 16 * BLOCK  # in a block; each worker needs room for the fullest


@cython.final
cdef class Blocks(Job):
    """A link between two blocks is listed under both."""

    def __init__(self, Links links, Py_ssize_t size, Team team):
        cdef Py_ssize_t block, chunk, entries, total = 0
        cdef Py_ssize_t* offset
        if size <= BLOCK:
            return
        self.arena, self.links, self.size = Arena(), links, size
        self.count = (size + BLOCK - 1) // BLOCK
        self.chunks = max(CHUNKS_PER_THREAD * team.size, links.count >> 22)  # Ctrl-C waits for one
        self.starts = <Py_ssize_t*>self.arena.zeros(self.count + 1, sizeof(Py_ssize_t))
        self.offsets = <Py_ssize_t*>self.arena.zeros(self.chunks * self.count, sizeof(Py_ssize_t))
        team.map(self, self.chunks)
        for block in range(self.count):
            for chunk in range(self.chunks):
                offset = self.offsets + chunk * self.count + block
                entries, offset[0] = offset[0], total
                total += entries
            self.starts[block + 1] = total
            self.fullest = max(self.fullest, total - self.starts[block])
        if total - links.count > links.count // FEW_SEAMS or self.fullest > MOST_LINKS:
            self.count = 0  # many links are seams, or the graph is dense
            return
        self.listed = <unsigned*>self.arena.take(total, sizeof(unsigned))
        team.map(self, self.chunks)

    cdef int run(self, Py_ssize_t chunk, int worker) except -1 nogil:
        """Counts a chunk's links, or lists them once there is room."""
        cdef Py_ssize_t* offsets = self.offsets + chunk * self.count
        cdef const Link* links = self.links.items
        cdef unsigned* listed = self.listed
        cdef Py_ssize_t k, a, b, count = self.links.count
        for k in range(chunk * count // self.chunks, (chunk + 1) * count // self.chunks):
            a, b = links[k].tail >> BLOCK_BITS, links[k].head >> BLOCK_BITS
            if listed:
                listed[offsets[a]] = listed[offsets[b]] = <unsigned>k
            offsets[a] += 1
            if a != b:
                offsets[b] += 1
        return 0
