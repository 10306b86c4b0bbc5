# The folds that divide one sum by another. 0 / 0 is 0.

from libc.float cimport DBL_MAX

ctypedef struct Jaccard:
    char unused
ctypedef struct BrayCurtis:
    char unused
ctypedef struct Gower:
    char unused
ctypedef struct Geometric:
    char unused

ctypedef fused Dividing:
    Jaccard
    BrayCurtis
    Gower
    Geometric

ctypedef struct Ratio:
    vd above, below

cdef enum:
    RATIO_ROWS = 4  # at a time: their eight sums and the operands fit in sixteen registers


cdef inline void divide_in(
    Dividing* _kind, Ratio* ratio, const double* row, Py_ssize_t step, const double* lanes,
    Py_ssize_t terms,
) noexcept nogil:
    """Adds the terms of the feature that `row` and `lanes` point to."""
    cdef vd x = vd_splat(row[0]), y = vd_load(lanes)
    cdef vd below, above = vd_abs(vd_sub(x, y))
    if Dividing is Jaccard:
        below = vd_max(x, y)
    elif Dividing is BrayCurtis:
        below = vd_abs(vd_add(x, y))
    elif Dividing is Gower:
        below = vd_mul(vd_splat(row[terms * step]), vd_load(lanes + terms * PANEL))
        above = vd_unsigned_min(above, below)
    else:
        above, below = vd_mul(vd_min(x, y), vd_min(x, y)), vd_mul(x, y)
    ratio.above, ratio.below = vd_add(ratio.above, above), vd_add_by_multiplier(below, ratio.below)


cdef inline void divide_block(
    Dividing* kind, const double** rows, Py_ssize_t count, Py_ssize_t step, const double* lanes,
    Py_ssize_t terms, double* out, Py_ssize_t stride,
) noexcept nogil:
    """`count` is a constant where this is inlined, so the sums stay in registers."""
    cdef Ratio ratios[RATIO_ROWS]
    cdef Py_ssize_t k, r
    cdef vd quotient
    for r in range(count):
        ratios[r].above = ratios[r].below = vd_splat(0)
    for k in range(terms):
        for r in range(count):
            divide_in(kind, &ratios[r], rows[r] + k * step, step, lanes + k * PANEL, terms)
    for r in range(count):
        quotient = vd_div(ratios[r].above, vd_add(ratios[r].below, one_if_zero(ratios[r].below)))
        if Dividing is BrayCurtis:  # signed rows can all but cancel
            quotient = vd_min(quotient, vd_splat(DBL_MAX))
        vd_store(out + r * stride, quotient)


cdef void ratio_tile(
    Dividing* kind, Py_ssize_t features, Rows rows, const double* panels, Py_ssize_t panel_count,
    double* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t r, v, terms = features, blocks = rows.count // RATIO_ROWS
    cdef const double* lanes
    if Dividing is Gower:
        terms = features // 2
    for v in range(panel_count * PANEL_VECTORS):
        lanes = lanes_at(panels, features, v)
        for r in range(blocks):
            divide_block(
                kind, rows.first + r * RATIO_ROWS, RATIO_ROWS, rows.step, lanes, terms,
                out + r * RATIO_ROWS * stride + v * LANES, stride,
            )
        for r in range(blocks * RATIO_ROWS, rows.count):
            divide_block(
                kind, rows.first + r, 1, rows.step, lanes, terms, out + r * stride + v * LANES, 0
            )
