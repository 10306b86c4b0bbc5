"""Scratch memory that is freed with its owner, whatever exception ends the call."""

import numpy as np

from libc.stdlib cimport free, malloc
from libc.string cimport memset


cdef extern from "poison.h":
    void poison(const void* start, size_t size)


cdef enum:
    LINE = 64
    LARGE = 1 << 22  # from here NumPy asks for huge pages, which spares most page faults


cdef class Arena:
    """Hands out blocks that start on a cache line and share none with another block."""

    def __dealloc__(self):
        cdef void* block
        while self.blocks:
            block = self.blocks
            self.blocks = (<void**>block)[0]
            free(block)

    cdef void* take(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL:
        cdef Py_ssize_t size = count * itemsize + 2 * LINE
        cdef unsigned char[::1] array
        cdef void* block
        cdef Py_ssize_t skipped
        if size >= LARGE:
            array = np.empty(size, np.uint8)
            self.arrays = [array, self.arrays]
            block = &array[0]
        else:
            block = malloc(size)
            if not block:
                raise MemoryError(f"cannot allocate {size:,} bytes")
            (<void**>block)[0] = self.blocks
            self.blocks = block
        skipped = LINE - <size_t>block % LINE
        poison(<char*>block + skipped + count * itemsize, 2 * LINE - skipped)
        return <char*>block + skipped

    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL:
        return memset(self.take(count, itemsize), 0, count * itemsize)
