# A distance is a fold over the features in order, which gives a *raw* value, then a finish that
# never decreases. Searches compare raw values. The codes are those of fuzzyext/_model/points.py.

from libc.math cimport sqrt

ctypedef enum Fold:
    SQUARES
    ABSOLUTES
    LARGEST
    MISMATCHES
    MINKOWSKI
    JACCARD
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

ctypedef struct Metric:
    Fold fold
    Finish finish
    Py_ssize_t features
    double power

# Kernels read points from *panels*: PANEL points stored feature by feature.
cdef enum:
    PANEL = 8  # a cache line of doubles, and the widest vector


cdef inline Metric metric_of(points):
    return Metric(points.fold, points.finish, points.rows.shape[1], points.power)


cdef inline double finished(const Metric* metric, double raw) noexcept nogil:
    if metric.finish == ROOT:
        return sqrt(raw)
    if metric.finish == HALF:
        return raw * 0.5
    return raw / metric.features if metric.finish == MEAN else raw


cdef inline Py_ssize_t panels_for(Py_ssize_t count) noexcept nogil:
    return (count + PANEL - 1) // PANEL
