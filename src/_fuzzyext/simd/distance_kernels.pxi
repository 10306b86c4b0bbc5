# Exact distances. Each lane is one pair of points, so every lane width gives the same bits.

from _fuzzyext.simd.distance_kernels cimport DistanceKernels, Rows
from _fuzzyext.simd.metric cimport (
    ABSOLUTES, BRAY_CURTIS, CANBERRA, CAPPED, GAUSSIANS, GEOMETRIC, GOWER, JACCARD, LARGEST, MINIMA,
    MISMATCHES, PANEL, PRODUCTS, ROOT, SORENSEN, SQUARES, Metric, finished,
)
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_abs, vd_add, vd_add_by_multiplier, vd_div, vd_load, vd_max, vd_min, vd_mul,
    vd_splat, vd_sqrt, vd_store, vd_sub, vd_unequal, vd_unsigned_min,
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
ctypedef struct Capped:
    char unused
ctypedef struct Canberra:
    char unused
ctypedef struct Products:
    char unused
ctypedef struct Minima:
    char unused
ctypedef struct Gaussians:
    char unused

ctypedef fused AnyFolding:
    Squares
    Absolutes
    Largest
    Mismatches
    Capped
    Canberra
    Products
    Minima
    Gaussians

cdef enum:
    PANEL_VECTORS = PANEL // LANES


cdef inline vd one_if_zero(vd values) noexcept nogil:
    return vd_sub(vd_splat(1), vd_unequal(values, vd_splat(0)))


cdef inline const double* lanes_at(
    const double* panels, Py_ssize_t features, Py_ssize_t vector
) noexcept nogil:
    """The first feature of the points that make up one vector."""
    return panels + vector // PANEL_VECTORS * PANEL * features + vector % PANEL_VECTORS * LANES


cdef inline vd fold_in(AnyFolding* _kind, vd total, vd x, vd y) noexcept nogil:
    cdef vd size, difference = vd_sub(x, y)
    if AnyFolding is Squares:
        return vd_add(total, vd_mul(difference, difference))
    elif AnyFolding is Absolutes:
        return vd_add(total, vd_abs(difference))
    elif AnyFolding is Largest:
        return vd_max(total, vd_abs(difference))
    elif AnyFolding is Mismatches:
        return vd_add(total, vd_unequal(x, y))
    elif AnyFolding is Capped:
        return vd_add_by_multiplier(vd_unsigned_min(vd_abs(difference), vd_splat(1)), total)
    elif AnyFolding is Canberra:
        size = vd_add(vd_abs(x), vd_abs(y))
        return vd_add(total, vd_div(vd_abs(difference), vd_add(size, one_if_zero(size))))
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


include "minkowski.pxi"
include "ratios.pxi"


cdef void distance_tile(
    const Metric* metric, Rows rows, const double* panels, Py_ssize_t panel_count,
    double* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t features = metric.features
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
    elif metric.fold == CAPPED:
        fold_tile(<Capped*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == CANBERRA:
        fold_tile(<Canberra*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == JACCARD:
        ratio_tile(<Jaccard*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == BRAY_CURTIS or metric.fold == SORENSEN:
        ratio_tile(<BrayCurtis*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == GOWER:
        ratio_tile(<Gower*>NULL, features, rows, panels, panel_count, out, stride)
    elif metric.fold == GEOMETRIC:
        ratio_tile(<Geometric*>NULL, features, rows, panels, panel_count, out, stride)
    else:
        minkowski_tile(metric, rows, panels, panel_count, out, stride)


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
