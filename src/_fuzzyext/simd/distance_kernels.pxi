# Exact distances. Each lane is one pair of points, so every lane width gives the same bits.

from libc.float cimport DBL_MIN
from libc.math cimport pow

from _fuzzyext.simd.distance_kernels cimport DistanceKernels, Rows
from _fuzzyext.simd.metric cimport (
    ABSOLUTES, GAUSSIANS, GEOMETRIC, JACCARD, LARGEST, MINIMA, MISMATCHES, PANEL, PRODUCTS, ROOT,
    SQUARES, Metric, finished,
)
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_abs, vd_add, vd_add_by_multiplier, vd_div, vd_load, vd_max, vd_min, vd_mul,
    vd_splat, vd_sqrt, vd_store, vd_sub, vd_unequal,
)

include "exponential.pxi"
include "streaming.pxi"

# A fold is chosen at compile time, by the type of a null pointer.
ctypedef struct Squares:
    char unused
ctypedef struct Absolutes:
    char unused
ctypedef struct Largest:
    char unused
ctypedef struct Mismatches:
    char unused
ctypedef struct Products:
    char unused
ctypedef struct Minima:
    char unused
ctypedef struct Gaussians:
    char unused

ctypedef fused Folding:
    Squares
    Absolutes
    Largest
    Mismatches

ctypedef fused AnyFolding:
    Squares
    Absolutes
    Largest
    Mismatches
    Products
    Minima
    Gaussians

cdef enum:
    PANEL_VECTORS = PANEL // LANES
    WHOLE_POWER_LIMIT = 64


cdef inline vd fold_in(AnyFolding* _kind, vd total, vd x, vd y) noexcept nogil:
    cdef vd difference = vd_sub(x, y)
    if AnyFolding is Squares:
        return vd_add(total, vd_mul(difference, difference))
    elif AnyFolding is Absolutes:
        return vd_add(total, vd_abs(difference))
    elif AnyFolding is Largest:
        return vd_max(total, vd_abs(difference))
    elif AnyFolding is Mismatches:
        return vd_add(total, vd_unequal(x, y))
    elif AnyFolding is Products:
        return vd_add(total, vd_mul(x, y))
    elif AnyFolding is Minima:
        return vd_add(total, vd_min(x, y))
    else:
        return vd_add(total, decayed(vd_mul(vd_splat(0.75), vd_mul(difference, difference))))


cdef inline vd fold_row(
    AnyFolding* kind, const double* row, Py_ssize_t step, const double* lanes,
    Py_ssize_t features,
) noexcept nogil:
    cdef vd total = vd_splat(0)
    cdef Py_ssize_t k
    for k in range(features):
        total = fold_in(kind, total, vd_splat(row[k * step]), vd_load(lanes + k * PANEL))
    return total


cdef inline vd fold_in_beside(AnyFolding* kind, vd total, vd x, vd y) noexcept nogil:
    """`fold_in` for every other sum: squares would give the adders twice the multipliers' work."""
    if AnyFolding is Squares:
        return vd_add_by_multiplier(vd_mul(vd_sub(x, y), vd_sub(x, y)), total)
    else:
        return fold_in(kind, total, x, y)


cdef inline void fold_block(
    AnyFolding* kind, const double** rows, Py_ssize_t step, const double* panel,
    Py_ssize_t features, double* out, Py_ssize_t stride,
) noexcept nogil:
    """LANES rows against a panel: eight independent sums, held in registers."""
    cdef vd totals[LANES][PANEL_VECTORS]
    cdef vd lanes
    cdef Py_ssize_t k, r, v
    # The first feature is taken apart, since GCC would clear the sums in memory, and slowly.
    for r in range(LANES):
        for v in range(PANEL_VECTORS):
            lanes = vd_load(panel + v * LANES)
            totals[r][v] = fold_in(kind, vd_splat(0), vd_splat(rows[r][0]), lanes)
    for k in range(1, features):
        for v in range(PANEL_VECTORS):
            lanes = vd_load(panel + k * PANEL + v * LANES)
            for r in range(0, LANES, 2):
                totals[r][v] = fold_in(kind, totals[r][v], vd_splat(rows[r][k * step]), lanes)
                totals[r + 1][v] = fold_in_beside(
                    kind, totals[r + 1][v], vd_splat(rows[r + 1][k * step]), lanes
                )
    for r in range(LANES):
        for v in range(PANEL_VECTORS):
            vd_store(out + r * stride + v * LANES, totals[r][v])


cdef void fold_tile(
    AnyFolding* kind, Py_ssize_t features, Rows rows, const double* panels, Py_ssize_t panel_count,
    double* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t r, p, v, blocks = rows.count // LANES
    for r in range(blocks):
        for p in range(panel_count):
            fold_block(
                kind, rows.first + r * LANES, rows.step, panels + p * PANEL * features, features,
                out + r * LANES * stride + p * PANEL, stride,
            )
    for r in range(blocks * LANES, rows.count):
        for p in range(panel_count):
            for v in range(PANEL_VECTORS):
                vd_store(out + r * stride + p * PANEL + v * LANES, fold_row(
                    kind, rows.first[r], rows.step, panels + p * PANEL * features + v * LANES,
                    features,
                ))


cdef inline vd one_if_zero(vd values) noexcept nogil:
    return vd_sub(vd_splat(1), vd_unequal(values, vd_splat(0)))


cdef inline vd raised(vd base, double power) noexcept nogil:
    cdef double lanes[LANES]
    cdef vd product = base
    cdef int i
    if 1 <= power <= WHOLE_POWER_LIMIT and power == <int>power:
        for i in range(<int>power - 1):
            product = vd_mul(product, base)
        return product
    vd_store(lanes, base)
    for i in range(LANES):
        lanes[i] = pow(lanes[i], power)
    return vd_load(lanes)


cdef inline vd minkowski_row(
    const Metric* metric, const double* row, Py_ssize_t step, const double* lanes
) noexcept nogil:
    """Differences are taken relative to the largest, so that no power overflows."""
    cdef vd largest = fold_row(<Largest*>NULL, row, step, lanes, metric.features)
    cdef vd unit = vd_max(largest, vd_splat(DBL_MIN))
    cdef vd difference, total = vd_splat(0)
    cdef Py_ssize_t k
    for k in range(metric.features):
        difference = vd_abs(vd_sub(vd_splat(row[k * step]), vd_load(lanes + k * PANEL)))
        total = vd_add(total, raised(vd_div(difference, unit), metric.power))
    return vd_mul(unit, raised(total, 1 / metric.power))


cdef inline vd jaccard_row(
    const Metric* metric, const double* row, Py_ssize_t step, const double* lanes
) noexcept nogil:
    """The features are 0 or 1."""
    cdef vd x, y, differing = vd_splat(0), present = vd_splat(0)
    cdef Py_ssize_t k
    for k in range(metric.features):
        x, y = vd_splat(row[k * step]), vd_load(lanes + k * PANEL)
        differing = fold_in(<Absolutes*>NULL, differing, x, y)
        present = vd_add(present, vd_max(x, y))
    return vd_div(differing, vd_max(present, vd_splat(1)))


cdef inline vd geometric_row(
    const Metric* metric, const double* row, Py_ssize_t step, const double* lanes
) noexcept nogil:
    cdef vd x, y, squares = vd_splat(0), products = vd_splat(0)
    cdef Py_ssize_t k
    for k in range(metric.features):
        x, y = vd_splat(row[k * step]), vd_load(lanes + k * PANEL)
        squares = fold_in(<Products*>NULL, squares, vd_min(x, y), vd_min(x, y))
        products = fold_in(<Products*>NULL, products, x, y)
    return vd_div(squares, vd_add(products, one_if_zero(products)))


cdef void distance_tile(
    const Metric* metric, Rows rows, const double* panels, Py_ssize_t panel_count,
    double* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t r, v, features = metric.features
    cdef const double* lanes
    cdef vd raw
    if metric.fold == SQUARES:
        fold_tile(<Squares*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == ABSOLUTES:
        fold_tile(<Absolutes*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == LARGEST:
        fold_tile(<Largest*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == MISMATCHES:
        fold_tile(<Mismatches*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == PRODUCTS:
        fold_tile(<Products*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == MINIMA:
        fold_tile(<Minima*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == GAUSSIANS:
        fold_tile(<Gaussians*>NULL, features, rows, panels, panel_count, out, stride)
    else:
        for v in range(panel_count * PANEL_VECTORS):
            lanes = panels + v // PANEL_VECTORS * PANEL * features + v % PANEL_VECTORS * LANES
            for r in range(rows.count):
                if metric.fold == JACCARD:
                    raw = jaccard_row(metric, rows.first[r], rows.step, lanes)
                elif metric.fold == GEOMETRIC:
                    raw = geometric_row(metric, rows.first[r], rows.step, lanes)
                else:
                    raw = minkowski_row(metric, rows.first[r], rows.step, lanes)
                vd_store(out + r * stride + v * LANES, raw)


cdef void finish_distances(
    const Metric* metric, const double* raw, Py_ssize_t count, double* out
) noexcept nogil:
    cdef Metric own = metric[0]  # a copy cannot alias `out`, so the last loop vectorises
    cdef Py_ssize_t i, vectors = count // LANES if own.finish == ROOT else 0
    for i in range(vectors):
        vd_store(out + i * LANES, vd_sqrt(vd_load(raw + i * LANES)))
    for i in range(vectors * LANES, count):
        out[i] = finished(&own, raw[i])


cdef void fill_distance_kernels(DistanceKernels* table) noexcept:
    table.tile = distance_tile
    table.finish = finish_distances
    table.widen = widen_range
