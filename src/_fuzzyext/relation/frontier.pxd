# The scalar half of a search for the strongest paths; relation_kernels.pxd has the other.

from libc.math cimport INFINITY

from _fuzzyext.runtime.grid cimport parts
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.relation_kernels cimport PEAKS, Frontier


cdef inline Frontier* new_frontier(Arena arena, Py_ssize_t n) except NULL:
    cdef Py_ssize_t i, padded = parts(n, PEAKS) * PEAKS
    cdef Frontier* frontier = <Frontier*>arena.take(1, sizeof(Frontier))
    frontier.n = n
    frontier.reached = <double*>arena.take(padded, sizeof(double))
    frontier.settled = <double*>arena.take(padded, sizeof(double))
    for i in range(n, padded):
        frontier.reached[i] = frontier.settled[i] = INFINITY
    return frontier


cdef inline void restart(Frontier* frontier) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(frontier.n):
        frontier.reached[i] = frontier.settled[i] = -INFINITY


cdef inline double strongest(const Frontier* frontier) noexcept nogil:
    """The strength of the best pending object, or -inf if there is none."""
    cdef double level = -INFINITY
    cdef int lane
    for lane in range(PEAKS):
        level = max(level, frontier.peaks[lane])
    return level


cdef inline Py_ssize_t next_pending(
    const Frontier* frontier, double level, Py_ssize_t previous
) noexcept nogil:
    """Lists the pending objects of the strongest level: -1 comes before and after them."""
    cdef Py_ssize_t lane, i = previous + PEAKS if previous >= 0 else 0
    for lane in range(i % PEAKS, PEAKS):
        if frontier.peaks[lane] == level:
            while i < frontier.n:
                if frontier.reached[i] == level and frontier.settled[i] < level:
                    return i
                i += PEAKS
        i = lane + 1
    return -1
