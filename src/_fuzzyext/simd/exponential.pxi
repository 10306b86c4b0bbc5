# exp(-x) and ln x from the four operations alone, since a library's differ between CPUs.
# fuzzyext/_fallback/exponential.py explains the steps.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_add, vd_div, vd_min, vd_mul, vd_shift_left, vd_splat, vd_sub,
)


cdef inline vd decayed(vd x) noexcept nogil:
    # Adding `rounder` leaves a whole number in the low bits: the biased exponent of 2**(64 - k).
    cdef vd rounder = vd_splat(6755399441055744.0 + 1023 + 64)
    cdef vd capped = vd_min(x, vd_splat(746))
    cdef vd exponent = vd_sub(rounder, vd_mul(capped, vd_splat(1.4426950408889634)))
    cdef vd k = vd_sub(rounder, exponent)
    cdef vd rest = vd_sub(vd_mul(k, vd_splat(0.6931471803691238)), capped)
    rest = vd_add(rest, vd_mul(k, vd_splat(1.9082149292705877e-10)))
    cdef double factorial = 6227020800
    cdef vd series = vd_splat(1 / factorial)
    cdef int degree
    for degree in range(13, 0, -1):
        factorial /= degree
        series = vd_add(vd_mul(series, rest), vd_splat(1 / factorial))
    return vd_mul(vd_mul(series, vd_shift_left(exponent, 52)), vd_splat(5.421010862427522e-20))


cdef inline vd logarithm(vd x) noexcept nogil:
    """Of positive, normal numbers."""
    cdef uint64_t root_of_half = 0x3FE6A09E667F3BCDULL, one = 0x3FF0000000000000ULL
    cdef uint64_t fractions[LANES]
    cdef uint64_t exponents[LANES]
    cdef uint64_t biased
    cdef vd fraction, k
    cdef int i
    memcpy(fractions, &x, sizeof(vd))
    for i in range(LANES):
        biased = (fractions[i] + (one - root_of_half)) >> 52
        fractions[i] += one - (biased << 52)
        exponents[i] = biased | 0x4330000000000000ULL  # the bits of 2**52 + biased
    memcpy(&fraction, fractions, sizeof(vd))
    memcpy(&k, exponents, sizeof(vd))
    k = vd_sub(k, vd_splat(4503599627370496.0 + 1023))
    cdef vd s = vd_div(vd_sub(fraction, vd_splat(1)), vd_add(fraction, vd_splat(1)))
    cdef vd series = vd_splat(2.0 / 21)
    for i in range(19, 0, -2):
        series = vd_add(vd_mul(series, vd_mul(s, s)), vd_splat(2.0 / i))
    return vd_add(vd_mul(k, vd_splat(0.6931471805599453)), vd_mul(series, s))
