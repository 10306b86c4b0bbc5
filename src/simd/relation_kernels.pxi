from fuzzyext._core.relation_kernels cimport RelationKernels
from fuzzyext._core.vector cimport LANES


cdef void fill_relation_kernels(RelationKernels* table) noexcept:
    table.lanes = LANES
