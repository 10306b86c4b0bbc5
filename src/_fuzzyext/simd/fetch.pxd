from _fuzzyext.simd.vector cimport prefetch


cdef inline void fetch(const void* address, Py_ssize_t size) noexcept nogil:
    """Asks for these bytes to be brought into cache. Any address will do."""
    cdef Py_ssize_t line
    for line in range((size + 63) // 64):
        prefetch(<const char*>address + 64 * line)
