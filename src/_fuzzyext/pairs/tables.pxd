cdef class Table:
    cdef readonly Py_ssize_t size
    cdef readonly bint symmetric, concurrent

    # out[k] is the entry in the given row and column columns[k]; for `mirrored`, its mirror image.
    # The columns ascend, and the entry on the diagonal is of no account.
    cdef int fetch(
        self, Py_ssize_t row, const int* columns, Py_ssize_t count, bint mirrored, double* out
    ) except -1 nogil


cdef inline void weigh(
    const double* values, Py_ssize_t count, double divisor, double* out
) noexcept nogil:
    """A relation's divisors are all -1, which needs no division."""
    cdef Py_ssize_t k
    if divisor == -1:
        for k in range(count):
            out[k] = -values[k]
    else:
        for k in range(count):
            out[k] = values[k] / divisor
