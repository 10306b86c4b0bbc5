from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.pairs.shortlists cimport Shortlists
from _fuzzyext.simd.search_kernels cimport LARGEST_LEAF

ctypedef enum Effort:
    # The lists hold the true nearest, with their raw distances.
    EXACT
    # They hold near points, from a limited number of leaves, with bounds for raw distances where
    # the filter serves. Places can stay empty.
    ROUGH

# One leaf's part in a search.
ctypedef struct Seeker:
    int leaf
    Shortlists lists  # numbered from its first point
    double limits[LARGEST_LEAF]  # each point's `limit_of`
    Effort effort
    const double* labels  # by position, or NULL. If given, only points of another label count


# Fills the lists of the leaf's points, which `lists` numbers from 0, with positions. With `labels`
# the effort is for those points whose label is not negative.
cdef int find_neighbours(
    Index index, int leaf, Shortlists lists, Effort effort, const double* labels, int worker
) except -1 nogil

# The steps of that search, for one that takes the leaves in another order.
cdef void take_up(
    Index index, Seeker* seeker, int leaf, Shortlists lists, Effort effort
) noexcept nogil
cdef void open_lists(Index index, Desk* desk, Seeker* seeker, int other) noexcept nogil
cdef double radius_of(Index index, const Seeker* seeker) noexcept nogil
cdef bint compare(
    Index index, Desk* desk, Seeker* seeker, int other, Seeker* mutual, double radius
) noexcept nogil
