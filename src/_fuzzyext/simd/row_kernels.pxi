# Reading float32 and float16 rows. These loops are plain enough for the compiler to vectorise.
#
# A unit row takes two divisions for each value, and a search reads each row many times. Where the
# processor fuses a multiplication and an addition, a few of those give the very same quotients
# several times as fast. Values from these types are too far from underflow for it to matter.

from libc.math cimport fma

from _fuzzyext.simd.row_kernels cimport RowKernels, Scaling, scaled, stored
from _fuzzyext.simd.vector cimport LANES

# high + low is 1 / value, to about 2⁻¹⁰⁵ of it.
ctypedef struct Divisor:
    double value, high, low


cdef inline Divisor divisor_of(double value) noexcept nogil:
    cdef double high = 1 / value
    return Divisor(value, high, fma(-value, high, 1) * high)


cdef inline double short_quotient(double x, Divisor divisor) noexcept nogil:
    """One of the two doubles next to the quotient; the nearest, if both numbers fit a float32.

    A quotient of two 24-bit numbers is at least 2⁻⁷⁸ of itself from halfway between two doubles.
    """
    return fma(x, divisor.high, x * divisor.low)


cdef inline double quotient(double x, Divisor divisor) noexcept nogil:
    """By Markstein's theorem, one correction by the exact remainder rounds as a division does."""
    cdef double near = short_quotient(x, divisor)
    return fma(fma(-near, divisor.value, x), divisor.high, near)


cdef inline void decode_as(
    const char* values, Py_ssize_t itemsize, Py_ssize_t count, const Scaling* given, double* out
) noexcept nogil:
    cdef Py_ssize_t k
    if not given:
        for k in range(count):
            out[k] = stored(values, itemsize, k)
        return
    cdef Scaling scaling = given[0]  # a copy cannot alias `out`
    if LANES == 2:  # the baseline may have no fused operation
        for k in range(count):
            out[k] = scaled(stored(values, itemsize, k), scaling)
        return
    cdef Divisor largest = divisor_of(scaling.largest), length = divisor_of(scaling.length)
    cdef double centred
    if scaling.origin == 0 and scaling.mean == 0:
        for k in range(count):
            out[k] = quotient(short_quotient(stored(values, itemsize, k), largest), length)
    else:
        for k in range(count):
            centred = stored(values, itemsize, k) - scaling.origin - scaling.mean
            out[k] = quotient(quotient(centred, largest), length)


cdef void decode(
    const char* values, Py_ssize_t itemsize, Py_ssize_t count, const Scaling* scaling, double* out
) noexcept nogil:
    """Each branch inlines the loops for one type."""
    if itemsize == 4:
        decode_as(values, 4, count, scaling, out)
    else:
        decode_as(values, 2, count, scaling, out)


cdef void fill_row_kernels(RowKernels* table) noexcept:
    table.decode = decode
