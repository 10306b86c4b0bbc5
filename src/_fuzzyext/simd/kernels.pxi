# The one source of every instruction set's module.

from _fuzzyext.simd.kernels cimport Kernels

include "row_kernels.pxi"
include "distance_kernels.pxi"
include "overlap_kernels.pxi"
include "sieve.pxi"
include "search_kernels.pxi"
include "survey_kernels.pxi"
include "encoding_kernels.pxi"
include "filter_kernels.pxi"
include "sketch_kernels.pxi"
include "relation_kernels.pxi"
include "linkage_kernels.pxi"
include "prim_kernels.pxi"
include "coded_kernels.pxi"


def fill(size_t address):
    cdef Kernels* table = <Kernels*>address
    fill_row_kernels(&table.rows)
    fill_distance_kernels(&table.distance)
    fill_overlap_kernels(&table.overlap)
    fill_search_kernels(&table.search)
    fill_survey_kernels(&table.survey)
    fill_encoding_kernels(&table.search)
    fill_filter_kernels(&table.search)
    fill_sketch_kernels(&table.sketch)
    fill_relation_kernels(&table.relation)
    fill_linkage_kernels(&table.linkage)
    fill_prim_kernels(&table.prim)
    fill_coded_kernels(&table.coded)
