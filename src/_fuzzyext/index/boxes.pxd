# Bounds on the raw distance between any point of one box and any point of another. A box is the
# least value of each feature, then the greatest. Rounding never decreases with its argument, so
# folding the offsets between the boxes bounds the computed distances, not just the real ones.

from libc.math cimport INFINITY

from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.margins cimport minkowski_margin
from _fuzzyext.simd.metric cimport (
    BRAY_CURTIS, CANBERRA, MINKOWSKI, PANEL, SQUARES, Metric, folds_differences,
)


cdef inline double safe_bound(const Metric* metric, double raw, bint far) noexcept nogil:
    if metric.fold == MINKOWSKI:  # its powers and divisions are monotone only up to rounding
        return raw * (1 + minkowski_margin() if far else 1 - minkowski_margin())
    return raw


cdef inline double offset_between(
    const double* a, const double* b, Py_ssize_t features, bint far
) noexcept nogil:
    if far:
        return max(a[features] - b[0], b[features] - a[0])
    cdef double low = max(a[0], b[0])
    return low - min(min(a[features], b[features]), low)


cdef inline double box_bound(
    const Metric* metric, const double* a, const double* b, bint far, double* scratch
) noexcept nogil:
    """`scratch` holds a panel and then a row of zeros."""
    cdef Py_ssize_t k, lane, features = metric.features
    cdef const double* origin = scratch + PANEL * features
    cdef double offset, total = 0
    cdef double lanes[PANEL]
    if metric.fold == SQUARES:
        for k in range(features):
            offset = offset_between(a + k, b + k, features, far)
            total += offset * offset
        return total
    if not folds_differences(metric):  # all that is known is the range of the metric
        return INFINITY if far and metric.fold in (BRAY_CURTIS, CANBERRA) else far
    for k in range(features):
        offset = offset_between(a + k, b + k, features, far)
        for lane in range(PANEL):
            scratch[k * PANEL + lane] = offset
    kernels().distance.tile(metric, Rows(&origin, 1, 1), scratch, 1, lanes, 0)
    return safe_bound(metric, lanes[0], far)
