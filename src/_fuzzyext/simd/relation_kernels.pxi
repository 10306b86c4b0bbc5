from _fuzzyext.simd.relation_kernels cimport RelationKernels

include "composition_kernels.pxi"
include "conversion_kernels.pxi"
include "frontier_kernels.pxi"


cdef void fill_relation_kernels(RelationKernels* table) noexcept:
    table.panel_bytes = TILE_VECTORS * VECTOR_BYTES
    table.tile = composition_tile
    table.warshall = warshall
    table.absorb = absorb
    table.convert = convert_row
