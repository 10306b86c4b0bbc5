from fuzzyext._core.kernels cimport Kernels


cdef const Kernels* kernels() noexcept nogil
