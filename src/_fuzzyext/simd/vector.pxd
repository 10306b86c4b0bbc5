# Loads and stores need no alignment. No operand is ever NaN; minima and maxima of zeros may
# take either sign.

from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef extern from "vector.h" nogil:
    enum:
        LANES  # doubles in a vector; it holds twice as many floats or integers
        REGISTERS

    ctypedef struct vd:
        pass
    ctypedef struct vf:
        pass
    ctypedef struct vi:
        pass

    vd vd_load(const double* source)
    void vd_store(double* target, vd a)
    vd vd_splat(double value)
    vd vd_add(vd a, vd b)
    vd vd_sub(vd a, vd b)
    vd vd_mul(vd a, vd b)
    vd vd_div(vd a, vd b)
    vd vd_min(vd a, vd b)
    vd vd_max(vd a, vd b)
    vd vd_abs(vd a)
    vd vd_sqrt(vd a)
    vd vd_unequal(vd a, vd b)  # 1 where they differ, else 0
    unsigned vd_less(vd a, vd b)  # one bit per lane
    vd vd_tag(vd a, uint32_t tag)  # replaces the low 32 bits of each lane
    vd vd_shift_left(vd a, int bits)  # of each lane's bit pattern, by a constant

    vf vf_load(const float* source)
    void vf_store(float* target, vf a)
    vf vf_splat(float value)
    vf vf_add(vf a, vf b)
    vf vf_mul(vf a, vf b)
    vf vf_min(vf a, vf b)
    vf vf_max(vf a, vf b)

    vi vi_load(const int32_t* source)
    vi vi_splat(int32_t value)
    vi vi_plus(vi a, vi b)
    vi vi_and(vi a, vi b)
    unsigned vi_not_negative(vi a)  # one bit per lane
    vi vi_dot(vi total, vi a, vi b)  # each lane of a and b is two 16-bit factors
    vd vi_low(vi a)  # the first half of the lanes, as doubles
    vd vi_high(vi a)

    # Twins on other execution units: a kernel that mixes both kinds keeps more of the CPU busy.
    vd vd_unsigned_min(vd a, vd b)  # no lane of `a` has its sign bit set, so the bits compare alike
    vf vf_unsigned_min(vf a, vf b)
    vd vd_add_by_multiplier(vd a, vd b)  # a * 1 + b: the product is exact, so fusing is harmless

    int lowest_bit(uint64_t bits)
    void prefetch(const void* address)
