# A distance is a fold over the features in order, which gives a *raw* value, then a finish that
# never decreases. Searches compare raw values. The codes are those of fuzzyext/_model/points.py.

from libc.math cimport sqrt

from _fuzzyext.simd.arc cimport arc_over

ctypedef enum Fold:
    SQUARES
    ABSOLUTES
    LARGEST
    MISMATCHES
    MINKOWSKI
    CAPPED
    JACCARD
    SORENSEN
    GOWER
    BRAY_CURTIS
    CANBERRA
    # These measure likeness, for `similarity`: only `pairwise` takes them.
    PRODUCTS
    MINIMA
    GAUSSIANS
    GEOMETRIC

ctypedef enum Finish:
    PLAIN
    ROOT
    HALF
    MEAN
    ARC

ctypedef struct Metric:
    Fold fold
    Finish finish
    Py_ssize_t features
    double power, radius

# Kernels read points from *panels*: PANEL points stored feature by feature.
cdef enum:
    PANEL = 8  # a cache line of doubles, and the widest vector


cdef inline Metric metric_of(points):
    return Metric(points.fold, points.finish, points.rows.shape[1], points.power, points.radius)


cdef inline bint folds_differences(const Metric* metric) noexcept nogil:
    """Whether the distance grows with each |x - y| and depends on no more, so boxes bound it."""
    return metric.fold <= CAPPED


cdef inline Py_ssize_t pair_cost(const Metric* metric) noexcept nogil:
    """The rough time of one distance, in plain terms such as a squared difference."""
    if metric.fold == MINKOWSKI or metric.fold == GAUSSIANS:
        return 64 * metric.features
    return 8 * metric.features if metric.fold == CANBERRA else metric.features


cdef inline bint takes_root(const Metric* metric) noexcept nogil:
    """Whether the distance is the root of the raw value, or for an arc, at least that."""
    return metric.finish == ROOT or metric.finish == ARC


cdef inline double finished(const Metric* metric, double raw) noexcept nogil:
    if metric.finish == ROOT:
        return sqrt(raw)
    if metric.finish == ARC:
        return arc_over(raw, metric.radius)
    if metric.finish == HALF:
        return raw * 0.5
    return raw / metric.features if metric.finish == MEAN else raw


cdef inline Py_ssize_t panels_for(Py_ssize_t count) noexcept nogil:
    return (count + PANEL - 1) // PANEL
