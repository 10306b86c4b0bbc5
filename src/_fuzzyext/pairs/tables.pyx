"""Square tables of values that are given, not computed from rows: one row at a time."""

import numpy as np

from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    AHEAD = 32


cdef class Table:
    cdef int fetch(
        self, Py_ssize_t row, const int* columns, Py_ssize_t count, bint mirrored, double* out
    ) except -1 nogil:
        raise NotImplementedError


cdef class Square(Table):
    cdef const double[:, ::1] values

    def __init__(self, values, bint symmetric):
        self.values, self.size = values, len(values)
        self.symmetric, self.concurrent = symmetric, True

    cdef int fetch(
        self, Py_ssize_t row, const int* columns, Py_ssize_t count, bint mirrored, double* out
    ) except -1 nogil:
        cdef const double* first = &self.values[0, row] if mirrored else &self.values[row, 0]
        cdef Py_ssize_t k, step = self.size if mirrored else 1
        for k in range(count):
            if mirrored and k + AHEAD < count:
                prefetch(first + columns[k + AHEAD] * step)
            out[k] = first[columns[k] * step]
        return 0


cdef class Condensed(Table):
    cdef const double[::1] values

    def __init__(self, values, Py_ssize_t size):
        self.values, self.size, self.symmetric, self.concurrent = values, size, True, True

    cdef inline Py_ssize_t place(self, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
        return (row * (2 * self.size - row - 3) >> 1) + column - 1

    cdef int fetch(
        self, Py_ssize_t row, const int* columns, Py_ssize_t count, bint mirrored, double* out
    ) except -1 nogil:
        cdef Py_ssize_t k = 0, base = self.place(row, 0)
        while k < count and columns[k] < row:
            if k + AHEAD < count and columns[k + AHEAD] < row:
                prefetch(&self.values[self.place(columns[k + AHEAD], row)])
            out[k] = self.values[self.place(columns[k], row)]
            k += 1
        if k < count and columns[k] == row:
            out[k] = 0
            k += 1
        for k in range(k, count):
            out[k] = self.values[base + columns[k]]
        return 0


cdef class Computed(Table):
    """`measure(row, columns)` gives the entries. It is called on the caller's thread alone."""

    cdef object measure

    def __init__(self, measure, Py_ssize_t size):
        self.measure, self.size, self.symmetric, self.concurrent = measure, size, True, False

    cdef int fetch(
        self, Py_ssize_t row, const int* columns, Py_ssize_t count, bint mirrored, double* out
    ) except -1 nogil:
        with gil:
            wanted, values = np.asarray(<int[:count]>columns), np.asarray(<double[:count]>out)
            values[:] = 0
            values[wanted != row] = self.measure(row, wanted[wanted != row])
        return 0
