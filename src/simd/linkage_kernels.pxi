from fuzzyext._core.linkage_kernels cimport LinkageKernels
from fuzzyext._core.vector cimport LANES


cdef void fill_linkage_kernels(LinkageKernels* table) noexcept:
    table.lanes = LANES
