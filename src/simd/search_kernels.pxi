from fuzzyext._core.search_kernels cimport SearchKernels
from fuzzyext._core.vector cimport LANES


cdef void fill_search_kernels(SearchKernels* table) noexcept:
    table.lanes = LANES
