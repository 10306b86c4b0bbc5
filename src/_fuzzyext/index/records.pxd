from libc.stdint cimport int64_t

from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF

# A leaf's records, copied so that other threads cannot change them under a kernel.
ctypedef struct Records:
    double best[LARGEST_LEAF]
    double least


cdef class RecordSearch(Job):
    cdef Index index
    cdef int64_t* records
    cdef Py_ssize_t step  # 0 when there is one record
    cdef double ones[LARGEST_LEAF]

    cdef void load(self, int leaf, Records* own) noexcept nogil
    cdef void publish(self, Py_ssize_t position, double raw) noexcept nogil
    cdef Py_ssize_t filtered(
        self, Desk* desk, int rows, int columns, const Records* a, const Records* b
    ) noexcept nogil
