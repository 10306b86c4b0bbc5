cdef class Arena:
    cdef void* blocks

    cdef void* take(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL
    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL
