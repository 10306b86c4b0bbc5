# Passes over float32 or float64 values that come straight from memory.

from cython cimport floating

from _fuzzyext.simd.distance_kernels cimport Range
from _fuzzyext.simd.fetch cimport fetch
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_less, vd_load, vd_max, vd_min, vd_splat, vd_store,
)

cdef enum:
    READ_AHEAD = 4096  # bytes; the CPU's own prefetching is slow to start on each page


cdef inline vd as_doubles(const floating* source) noexcept nogil:
    cdef double lanes[LANES]
    cdef int i
    for i in range(LANES):
        lanes[i] = source[i]
    return vd_load(lanes)


cdef inline void read_ahead(const floating* source, int count) noexcept nogil:
    fetch(<const char*>source + READ_AHEAD, count * sizeof(floating))


cdef inline void widen_range_by(
    Range* bounds, const floating* values, Py_ssize_t count
) noexcept nogil:
    cdef vd x, low = vd_splat(bounds.low), high = vd_splat(bounds.high)
    cdef unsigned all_lanes = (1 << LANES) - 1, numbers = all_lanes
    cdef double lows[LANES]
    cdef double highs[LANES]
    cdef Py_ssize_t i
    for i in range(count // LANES):
        read_ahead(values + i * LANES, LANES)
        x = as_doubles(values + i * LANES)
        low, high = vd_min(low, x), vd_max(high, x)
        numbers &= vd_less(x, vd_splat(1)) | vd_less(vd_splat(0), x)  # NaN alone fails both
    bounds.has_nan |= numbers != all_lanes
    vd_store(lows, low)
    vd_store(highs, high)
    for i in range(LANES):
        bounds.low, bounds.high = min(bounds.low, lows[i]), max(bounds.high, highs[i])
    for i in range(count - count % LANES, count):
        bounds.low, bounds.high = min(bounds.low, values[i]), max(bounds.high, values[i])
        bounds.has_nan |= values[i] != values[i]


cdef void widen_range(
    Range* bounds, Py_ssize_t itemsize, const char* values, Py_ssize_t count
) noexcept nogil:
    if itemsize == sizeof(double):
        widen_range_by(bounds, <const double*>values, count)
    else:
        widen_range_by(bounds, <const float*>values, count)
