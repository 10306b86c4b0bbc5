from _fuzzyext.rows.packed cimport Packed
from _fuzzyext.rows.source cimport Source
from _fuzzyext.runtime.threads cimport Team


# Sets twin[i] to the first row in [start, stop) that equals row i, for each i in that range.
# The rows are `packed` or, if that is None, those of `source`.
cdef int find_twins(
    Source source, Packed packed, int start, int stop, int* twin, Team team
) except -1
