# Distances and sums over features, turned into similarities.

from libc.string cimport memcpy

from _fuzzyext.simd.distance_kernels cimport Range
from _fuzzyext.simd.relation_kernels cimport (
    DECAY, DICE, LINEAR, QUOTIENT, ROW_SHORTFALL, SHORTFALL, Conversion,
)
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_add, vd_div, vd_load, vd_max, vd_min, vd_mul, vd_splat, vd_store, vd_sub,
)


cdef inline vd converted(
    Conversion conversion, vd x, vd constant, const double* totals
) noexcept nogil:
    cdef vd whole, empty, one = vd_splat(1)
    if conversion == SHORTFALL:
        return vd_sub(one, vd_div(x, constant))
    if conversion == LINEAR:
        return vd_sub(one, vd_mul(x, constant))
    if conversion == DECAY:
        return decayed(x)
    if conversion == QUOTIENT:
        return vd_div(x, constant)
    whole = vd_add(constant, vd_load(totals))
    if conversion == DICE:
        x = vd_add(x, x)
    else:
        whole = vd_sub(whole, x)
    empty = one_if_zero(whole)
    return vd_max(vd_min(vd_div(vd_add(x, empty), vd_add(whole, empty)), one), vd_splat(-1))


cdef void convert_row(
    Conversion conversion, const double* row, Py_ssize_t count, double constant,
    const double* totals, double* out,
) noexcept nogil:
    cdef Py_ssize_t i, at, whole = count - count % LANES
    cdef Range bounds = Range(0, 0, False)
    cdef double spare[LANES]
    if conversion == ROW_SHORTFALL:
        widen_range_by(&bounds, row, count)
        conversion, constant = SHORTFALL, bounds.high or 1
    cdef vd constants = vd_splat(constant)
    for i in range(count // LANES):
        at = i * LANES
        vd_store(out + at, converted(conversion, vd_load(row + at), constants, totals + at))
    for i in range(LANES):
        spare[i] = row[whole + i] if whole + i < count else 0
    vd_store(spare, converted(conversion, vd_load(spare), constants, totals + whole))
    memcpy(out + whole, spare, (count - whole) * sizeof(double))
