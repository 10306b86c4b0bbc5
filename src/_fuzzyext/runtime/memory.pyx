"""Scratch memory that is freed with its owner, whatever exception ends the call.

It comes from Python's allocator, so `tracemalloc` counts it.
"""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.string cimport memset


cdef extern from "poison.h":
    void poison(const void* start, size_t size)


cdef extern from *:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #define prefer_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #else
    #define prefer_huge_pages(start, size) ((void)0)
    #endif
    """
    void prefer_huge_pages(void* start, size_t size)


cdef enum:
    LINE = 64
    PAGE = 1 << 16  # a multiple of every usual page size
    LARGE = 1 << 22  # two huge pages: from here they spare most page faults


cdef class Arena:
    """Hands out blocks that start on a cache line and share none with another block."""

    def __dealloc__(self):
        cdef void* block
        while self.blocks:
            block = self.blocks
            self.blocks = (<void**>block)[0]
            PyMem_Free(block)

    cdef void* take(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL:
        cdef Py_ssize_t skipped, size = count * itemsize + 2 * LINE
        cdef char* block = <char*>PyMem_Malloc(size)
        if not block:
            raise MemoryError(f"cannot allocate {size:,} bytes")
        if size >= LARGE:
            skipped = PAGE - <size_t>block % PAGE
            prefer_huge_pages(block + skipped, size - skipped)
        # The padding at its start chains each block to the one before.
        (<void**>block)[0] = self.blocks
        self.blocks = block
        skipped = LINE - <size_t>block % LINE
        poison(block + skipped + count * itemsize, 2 * LINE - skipped)
        return block + skipped

    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL:
        return memset(self.take(count, itemsize), 0, count * itemsize)
