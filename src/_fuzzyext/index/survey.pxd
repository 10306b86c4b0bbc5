cimport cython

from _fuzzyext.index.index cimport Index
from _fuzzyext.index.rounds cimport Rounds
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.survey_kernels cimport Ends, Keeper, below, keys_of


@cython.final
cdef class Survey(Rounds):
    cdef Keeper near, far  # by position, but see `ends_of`
    cdef Arena near_arena, far_arena
    cdef double[:, ::1] gaps  # see floors.pyx
    cdef int[::1] homes, cells  # by node: a leaf's row and column in `gaps`

    cdef Keeper new_keeper(self, Py_ssize_t width, Arena arena) except *
    cdef Ends ends_of(self, int leaf, const double* slack) noexcept nogil
    cdef void note_gap(self, int leaf, int other, double gap) noexcept nogil


cdef inline double floor_of(const Keeper* keeper, Py_ssize_t position) noexcept nogil:
    """No value that the point's list lacks is less."""
    return below(keys_of(keeper, position)[keeper.width - 1])
