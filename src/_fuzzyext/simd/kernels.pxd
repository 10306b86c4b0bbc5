from _fuzzyext.simd.coded_kernels cimport CodedKernels
from _fuzzyext.simd.distance_kernels cimport DistanceKernels
from _fuzzyext.simd.linkage_kernels cimport LinkageKernels
from _fuzzyext.simd.overlap_kernels cimport OverlapKernels
from _fuzzyext.simd.prim_kernels cimport PrimKernels
from _fuzzyext.simd.relation_kernels cimport RelationKernels
from _fuzzyext.simd.row_kernels cimport RowKernels
from _fuzzyext.simd.search_kernels cimport SearchKernels
from _fuzzyext.simd.sketch_kernels cimport SketchKernels
from _fuzzyext.simd.survey_kernels cimport SurveyKernels

ctypedef struct Kernels:
    RowKernels rows
    DistanceKernels distance
    OverlapKernels overlap
    SearchKernels search
    SketchKernels sketch
    SurveyKernels survey
    RelationKernels relation
    LinkageKernels linkage
    PrimKernels prim
    CodedKernels coded
