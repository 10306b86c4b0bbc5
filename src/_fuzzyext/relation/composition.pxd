from _fuzzyext.runtime.grid cimport Grid
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.relation_kernels cimport TNorm


cdef class Composition(Job):
    cdef Team team
    cdef Arena arena
    cdef TNorm tnorm
    cdef Grid left, right, out
    cdef Py_ssize_t start, depth  # the terms of this round
    cdef Py_ssize_t bands, band_bytes
    cdef char* panels
    cdef double* peaks  # of each panel's rows; NULL unless terms are skipped
    cdef char* strips
    cdef const int* rows
    cdef Py_ssize_t count, height

    cdef void choose_terms(self, Py_ssize_t round) noexcept nogil
    cdef void pack(self, Py_ssize_t band) noexcept nogil
    cdef void raise_band(
        self, const char* strip, const int* rows, Py_ssize_t count, Py_ssize_t band
    ) noexcept nogil
    cdef int raise_rows(self, const int* rows, Py_ssize_t count, double goal) except -1
