# One step of a search for the strongest paths in a dense relation.

from cython cimport floating
from libc.math cimport INFINITY

from _fuzzyext.simd.relation_kernels cimport PEAKS, Frontier
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_load, vd_max, vd_min, vd_mul, vd_splat, vd_store, vd_sub, vd_unequal,
)

cdef enum:
    PEAK_VECTORS = PEAKS // LANES


cdef inline void absorb_group(
    const floating* row, vd level, bint closed, double* reached, double* settled, vd* peaks,
    vd* weakest,
) noexcept nogil:
    cdef vd path, best, known, gate, least = vd_splat(INFINITY)
    cdef int v
    for v in range(PEAK_VECTORS):
        path = vd_min(level, as_doubles(row + v * LANES))
        best, known = vd_max(vd_load(reached + v * LANES), path), vd_load(settled + v * LANES)
        vd_store(reached + v * LANES, best)
        if closed:
            known = vd_max(known, path)
            vd_store(settled + v * LANES, known)
        # +inf for a pending object, -inf for any other.
        gate = vd_mul(vd_sub(vd_unequal(best, known), vd_splat(0.5)), vd_splat(INFINITY))
        peaks[v] = vd_max(peaks[v], vd_min(best, gate))
        least = vd_min(least, best)
    weakest[0] = vd_min(weakest[0], least)


cdef inline void absorb_row(
    Frontier* frontier, const floating* row, double level, bint closed
) noexcept nogil:
    cdef double* reached = frontier.reached
    cdef double* settled = frontier.settled
    cdef Py_ssize_t i, at, whole = frontier.n - frontier.n % PEAKS
    cdef vd peaks[PEAK_VECTORS]
    cdef vd weakest = vd_splat(INFINITY), cap = vd_splat(level)
    cdef double spare[PEAKS]
    for i in range(PEAK_VECTORS):
        peaks[i] = vd_splat(-INFINITY)
    for i in range(whole // PEAKS):
        at = i * PEAKS
        read_ahead(row + at, PEAKS)
        absorb_group(row + at, cap, closed, reached + at, settled + at, peaks, &weakest)
    if whole < frontier.n:
        for i in range(PEAKS):
            spare[i] = row[min(whole + i, frontier.n - 1)]
        absorb_group(&spare[0], cap, closed, reached + whole, settled + whole, peaks, &weakest)
    for i in range(PEAK_VECTORS):
        vd_store(frontier.peaks + i * LANES, peaks[i])
    vd_store(spare, weakest)
    for i in range(LANES):
        spare[0] = min(spare[0], spare[i])
    frontier.weakest = spare[0]


cdef void absorb(
    Frontier* frontier, Py_ssize_t itemsize, const char* row, double level, bint closed
) noexcept nogil:
    if itemsize == sizeof(double):
        absorb_row(frontier, <const double*>row, level, closed)
    else:
        absorb_row(frontier, <const float*>row, level, closed)
