# exp(-x) from sums and products alone, since a library's exp differs between CPUs.
# fuzzyext/_fallback/exponential.py explains the steps.

from _fuzzyext.simd.vector cimport vd, vd_add, vd_min, vd_mul, vd_shift_left, vd_splat, vd_sub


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
