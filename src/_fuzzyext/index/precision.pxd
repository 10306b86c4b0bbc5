from _fuzzyext.index.kdtree cimport KdTree
from _fuzzyext.runtime.memory cimport Arena


# The one anchor of coarse codes.
cdef const double* sample_mean(KdTree tree, Arena arena) except NULL
cdef bint coarse_codes_serve(KdTree tree) except -1
