# A `Sieve`, a vector of pairs at a time.

from libc.stdint cimport uint64_t

from _fuzzyext.simd.search_kernels cimport Limits
from _fuzzyext.simd.vector cimport lowest_bit, vd, vd_less, vd_load, vd_max, vd_min, vd_mul


cdef inline Py_ssize_t list_bits(
    uint64_t bits, Py_ssize_t valid, Py_ssize_t first, int* out
) noexcept nogil:
    """Lists those of the `valid` lowest bits that are set, numbered from `first`."""
    cdef Py_ssize_t count = 0
    bits &= ~(<uint64_t>0) >> (64 - min(valid, 64))
    while bits:
        out[count] = <int>first + lowest_bit(bits)
        bits &= bits - 1
        count += 1
    return count


ctypedef struct LimitLanes:
    vd scale, outward, inward


cdef inline LimitLanes limit_lanes(vd scale, vd outward, vd inward) noexcept nogil:
    cdef LimitLanes lanes
    lanes.scale, lanes.outward, lanes.inward = scale, outward, inward
    return lanes


cdef inline LimitLanes limits_from(const Limits* limits, Py_ssize_t at) noexcept nogil:
    return limit_lanes(
        vd_load(limits.scale + at), vd_load(limits.outward + at), vd_load(limits.inward + at)
    )


cdef inline uint64_t passing(vd values, LimitLanes a, LimitLanes b, bint both) noexcept nogil:
    cdef vd forth = vd_mul(a.scale, vd_max(a.outward, b.inward))
    cdef vd back = vd_mul(b.scale, vd_max(b.outward, a.inward))
    return vd_less(values, vd_min(forth, back) if both else vd_max(forth, back))
