# Minkowski's distance. Its powers come from our own exp and log, which no library can vary.

from libc.float cimport DBL_MIN

cdef enum:
    WHOLE_POWER_LIMIT = 64  # up to it, multiplying is no slower than exp and log
    NEGLIGIBLE = 700  # exp(-700) adds nothing to a sum of 1 or more, and is not yet subnormal


cdef inline vd raised(vd base, double power) noexcept nogil:
    cdef vd product = base
    cdef int i
    if 1 <= power <= WHOLE_POWER_LIMIT and power == <int>power:
        for i in range(<int>power - 1):
            product = vd_mul(product, base)
        return product
    product = vd_mul(logarithm(vd_max(base, vd_splat(DBL_MIN))), vd_splat(-power))
    return decayed(vd_min(product, vd_splat(NEGLIGIBLE)))


cdef inline vd minkowski_row(
    const Metric* metric, const double* row, Py_ssize_t step, const double* lanes
) noexcept nogil:
    """Differences are taken relative to the largest, so that no power overflows."""
    cdef vd largest = fold_row(<Largest*>NULL, row, step, lanes, metric.features)
    cdef vd unit = vd_add(largest, one_if_zero(largest))
    cdef vd difference, total = vd_splat(0)
    cdef Py_ssize_t k
    for k in range(metric.features):
        difference = vd_abs(vd_sub(vd_splat(row[k * step]), vd_load(lanes + k * PANEL)))
        total = vd_add(total, raised(vd_div(difference, unit), metric.power))
    return vd_mul(largest, raised(vd_max(total, vd_splat(1)), 1 / metric.power))


cdef void minkowski_tile(
    const Metric* metric, Rows rows, const double* panels, Py_ssize_t panel_count,
    double* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t r, v
    for v in range(panel_count * PANEL_VECTORS):
        for r in range(rows.count):
            vd_store(out + r * stride + v * LANES, minkowski_row(
                metric, rows.first[r], rows.step, lanes_at(panels, metric.features, v)
            ))
