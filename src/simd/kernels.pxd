from fuzzyext._core.distance_kernels cimport DistanceKernels
from fuzzyext._core.linkage_kernels cimport LinkageKernels
from fuzzyext._core.relation_kernels cimport RelationKernels
from fuzzyext._core.search_kernels cimport SearchKernels

ctypedef struct Kernels:
    DistanceKernels distance
    SearchKernels search
    RelationKernels relation
    LinkageKernels linkage
