# A C-contiguous float32 or float64 matrix as bytes, so that one algorithm serves both.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer

ctypedef struct Grid:
    char* data
    Py_ssize_t rows, columns, itemsize


cdef inline Grid grid_of(array):
    """Valid while the caller holds `array`."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef Grid grid = Grid(<char*>view.buf, view.shape[0], view.shape[1], view.itemsize)
    PyBuffer_Release(&view)
    return grid


cdef inline void* data_of(array) except? NULL:
    """Of any C-contiguous array. A typed view takes a microsecond, which small calls notice."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef inline char* cell(Grid grid, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return grid.data + (row * grid.columns + column) * grid.itemsize


cdef inline void write_row(Grid grid, Py_ssize_t row, const double* values) noexcept nogil:
    """Adding 0 turns -0 into 0: which of them a maximum picks depends on the CPU."""
    cdef char* target = cell(grid, row, 0)
    cdef Py_ssize_t j
    if grid.itemsize == sizeof(double):
        for j in range(grid.columns):
            (<double*>target)[j] = values[j] + 0.0
    else:
        for j in range(grid.columns):
            (<float*>target)[j] = <float>(values[j] + 0.0)


cdef inline Py_ssize_t parts(Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    return (count + size - 1) // size


cdef inline Py_ssize_t row_start(Py_ssize_t row, Py_ssize_t n, bint square) noexcept nogil:
    """Where a square or a condensed matrix has the first entry to the right of the diagonal."""
    return row * (n + 1) + 1 if square else row * (2 * n - row - 1) // 2
