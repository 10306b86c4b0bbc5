from fuzzyext._core.vector cimport vd, vf


cdef extern from "spare_units.h" nogil:
    # No lane of `a` has its sign bit set, so the two compare as their bits do.
    vd vd_unsigned_min(vd a, vd b)
    vf vf_unsigned_min(vf a, vf b)

    vd vd_add_by_multiplier(vd a, vd b)  # a * 1 + b: the product is exact, so fusing is harmless
