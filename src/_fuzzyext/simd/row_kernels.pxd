from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcpy

# What turns a stored row into a unit row. fuzzyext/_model/rows.py has the same four columns.
ctypedef struct Scaling:
    double origin, mean, largest, length

ctypedef struct RowKernels:
    # Writes float16 or float32 values as float64, after their scaling if they have one.
    void (*decode)(
        const char* values, Py_ssize_t itemsize, Py_ssize_t count, const Scaling* scaling,
        double* out,
    ) noexcept nogil


cdef inline double scaled(double value, Scaling scaling) noexcept nogil:
    return (value - scaling.origin - scaling.mean) / scaling.largest / scaling.length


cdef inline float from_half(uint16_t half) noexcept nogil:
    """A finite float16: its fields move to a float32's places, and 2¹¹² mends the exponent."""
    cdef uint32_t bits = <uint32_t>(half & 0x8000) << 16 | <uint32_t>(half & 0x7FFF) << 13
    cdef float value
    memcpy(&value, &bits, sizeof(float))
    return value * <float>(2.0 ** 112)


cdef inline double stored(const char* values, Py_ssize_t itemsize, Py_ssize_t at) noexcept nogil:
    if itemsize == 4:
        return (<const float*>values)[at]
    return from_half((<const uint16_t*>values)[at])
