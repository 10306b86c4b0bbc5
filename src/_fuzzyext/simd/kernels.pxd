from _fuzzyext.simd.distance_kernels cimport DistanceKernels
from _fuzzyext.simd.linkage_kernels cimport LinkageKernels
from _fuzzyext.simd.overlap_kernels cimport OverlapKernels
from _fuzzyext.simd.relation_kernels cimport RelationKernels
from _fuzzyext.simd.row_kernels cimport RowKernels
from _fuzzyext.simd.search_kernels cimport SearchKernels

ctypedef struct Kernels:
    RowKernels rows
    DistanceKernels distance
    OverlapKernels overlap
    SearchKernels search
    RelationKernels relation
    LinkageKernels linkage
