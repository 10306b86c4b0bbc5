from _fuzzyext.index.index cimport Index


# Writes the raw distances to the farthest points for the leaves that it can settle, and clears
# their flags, which go by node.
cdef int settle_by_contenders(Index index, double* records, unsigned char* pending) except -1
