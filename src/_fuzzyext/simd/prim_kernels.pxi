# prim_kernels.pxd describes each kernel.

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from _fuzzyext.simd.prim_kernels cimport Growth, PrimKernels
from _fuzzyext.simd.vector cimport (
    LANES, lowest_bit, vd, vd_less, vd_load, vd_max, vd_min, vd_mul, vd_splat, vd_store,
)


cdef void raise_to(
    const double* values, Py_ssize_t rows, Py_ssize_t stride, Py_ssize_t columns, double* maxima
) noexcept nogil:
    cdef Py_ssize_t r, v, k, fours = rows // 4  # rows that share a load and a store of the maxima
    cdef vd greatest
    for r in range(fours + rows % 4):
        for v in range(vectors_for(columns)):
            greatest = vd_max(vd_load(maxima + v * LANES), vd_load(values + v * LANES))
            for k in range(1, 4 if r < fours else 1):
                greatest = vd_max(greatest, vd_load(values + k * stride + v * LANES))
            vd_store(maxima + v * LANES, greatest)
        values += stride * (4 if r < fours else 1)


cdef inline int place_of_least(const double* values, vd minima) noexcept nogil:
    """Given the least value in each lane."""
    cdef double lanes[LANES]
    cdef unsigned found, all_lanes = (1 << LANES) - 1
    cdef int k, at = 0
    vd_store(lanes, minima)
    cdef double least = lanes[0]
    for k in range(1, LANES):
        least = min(least, lanes[k])
    while True:
        found = vd_less(vd_splat(least), vd_load(values + at)) ^ all_lanes
        if found:
            return at + lowest_bit(found)
        at += LANES


cdef Py_ssize_t take_in(
    Growth* growth, int newest, const double* row, double height, int* out
) noexcept nogil:
    cdef Growth own = growth[0]  # a copy aliases nothing
    cdef vd factor = vd_splat(own.factors[newest]), minima = vd_splat(INFINITY)
    cdef vd distances, factors, gates, best, heights
    cdef Py_ssize_t v, at, start = 0, found = 0
    cdef uint64_t bits
    own.best[newest] = own.gates[newest] = INFINITY
    while start < own.count:
        bits = 0
        for v in range(vectors_for(min(own.count - start, 64))):
            at = start + v * LANES
            distances, factors = vd_load(row + at), vd_load(own.factors + at)
            gates = vd_load(own.gates + at)
            best = vd_min(vd_load(own.best + at), vd_mul(distances, vd_max(factor, factors)))
            best = vd_max(best, gates)
            heights = vd_max(vd_load(own.heights + at), vd_min(vd_splat(height), gates))
            vd_store(own.best + at, best)
            vd_store(own.heights + at, heights)
            minima = vd_min(minima, best)
            distances = vd_mul(distances, vd_min(factor, factors))
            bits |= <uint64_t>vd_less(distances, heights) << v * LANES
        found += list_bits(bits, own.count - start, start, out + found)
        start += 64
    own.heights[newest] = -1  # it has no path to itself
    growth.lightest = place_of_least(own.best, minima)
    return found


cdef void fill_prim_kernels(PrimKernels* table) noexcept:
    table.raise_to = raise_to
    table.take_in = take_in
