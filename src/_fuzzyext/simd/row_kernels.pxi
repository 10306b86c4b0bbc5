# Reading stored rows. These loops are plain enough for the compiler to vectorise.

from _fuzzyext.simd.row_kernels cimport RowKernels, Scaling, scaled, stored


cdef inline void decode_as(
    const char* values, Py_ssize_t itemsize, Py_ssize_t count, const Scaling* scaling, double* out
) noexcept nogil:
    cdef Py_ssize_t k
    cdef Scaling own  # a copy cannot alias `out`
    if scaling:
        own = scaling[0]
        for k in range(count):
            out[k] = scaled(stored(values, itemsize, k), own)
    else:
        for k in range(count):
            out[k] = stored(values, itemsize, k)


cdef void decode(
    const char* values, Py_ssize_t itemsize, Py_ssize_t count, const Scaling* scaling, double* out
) noexcept nogil:
    """Each branch inlines the loops for one type."""
    if itemsize == 8:
        decode_as(values, 8, count, scaling, out)
    elif itemsize == 4:
        decode_as(values, 4, count, scaling, out)
    else:
        decode_as(values, 2, count, scaling, out)


cdef void fill_row_kernels(RowKernels* table) noexcept:
    table.decode = decode
