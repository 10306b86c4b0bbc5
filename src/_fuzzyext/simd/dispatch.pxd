from _fuzzyext.simd.kernels cimport Kernels


cdef const Kernels* kernels() noexcept nogil
