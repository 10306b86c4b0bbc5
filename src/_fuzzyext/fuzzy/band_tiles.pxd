cimport cython

from _fuzzyext.fuzzy.hubs cimport Hubs
from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.band cimport Band, Passage
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.tiles cimport Pair
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.search_kernels cimport CODE_PANEL, LARGEST_LEAF, Sieve


@cython.final
cdef class Comparer:
    cdef Arena arena
    cdef Index index
    cdef Weights weights
    cdef Hubs hubs
    cdef Desk* desk
    cdef Band band
    cdef double floor  # no arc of the tile weighs less
    cdef int* spare  # as large as the desk's list of pairs
    cdef double outward[LARGEST_LEAF]  # the rows' own passages, raised
    cdef double inward[LARGEST_LEAF]
    cdef double row_scales[LARGEST_LEAF + CODE_PANEL]  # narrowed, on a sphere
    cdef double column_scales[LARGEST_LEAF + CODE_PANEL]

    cdef Sieve sieve(self, int rows, int columns, Passage passage) noexcept nogil
    cdef void narrow_to_chords(
        self, Sieve* sieve, int rows, int columns, double least_back
    ) noexcept nogil
    cdef bint has_rows_for(self, int leaf, int node, double floor) noexcept nogil
    cdef int compare(self, int leaf, int other, double floor) except -1 nogil
    cdef Py_ssize_t candidates(self, int rows, int columns, Passage passage) noexcept nogil
    cdef void bypass_hub(self, Sieve* sieve, int rows, int columns, bint by_band) noexcept nogil
    cdef bint wanted(self, Pair pair) noexcept nogil
    cdef void order_by(self, bint column, Py_ssize_t count) noexcept nogil
