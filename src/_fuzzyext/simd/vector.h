/* Vector operations for the widest instruction set that the compiler flags allow.
 * vd holds doubles, vf floats, vi 32-bit integers. vector.pxd says what each operation means. */
#ifndef FUZZYEXT_VECTOR_H
#define FUZZYEXT_VECTOR_H
#include <stdint.h>

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define LANES 2
#define REGISTERS 32
typedef float64x2_t vd;
typedef float32x4_t vf;
typedef int32x4_t vi;
#define VD(op) v##op##q_f64
#define VF(op) v##op##q_f32
#define vd_load vld1q_f64
#define vf_load vld1q_f32
#define vi_load vld1q_s32
#define vd_store vst1q_f64
#define vf_store vst1q_f32
#define vd_splat vdupq_n_f64
#define vf_splat vdupq_n_f32
#define vi_splat vdupq_n_s32
#define vd_abs vabsq_f64
#define vd_unequal(a, b) vbslq_f64(vceqq_f64(a, b), vd_splat(0), vd_splat(1))
#define vd_tag(a, tag) \
    vbslq_f64(vdupq_n_u64(0xffffffffu), vreinterpretq_f64_u64(vdupq_n_u64(tag)), a)
#define vd_shift_left(a, bits) vreinterpretq_f64_u64(vshlq_n_u64(vreinterpretq_u64_f64(a), bits))
#define vi_low(a) vcvtq_f64_s64(vmovl_s32(vget_low_s32(a)))
#define vi_high(a) vcvtq_f64_s64(vmovl_high_s32(a))
static inline unsigned vd_less(vd a, vd b) {
    uint64x2_t less = vcltq_f64(a, b);
    return (unsigned)((vgetq_lane_u64(less, 0) & 1) | (vgetq_lane_u64(less, 1) & 2));
}
#define vi_plus vaddq_s32
#define vi_and vandq_s32
static inline unsigned vi_not_negative(vi a) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgezq_s32(a), vld1q_u32(bits)));
}
static inline vi vi_dot(vi sum, vi a, vi b) {
    int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
    vi low = vmull_s16(vget_low_s16(x), vget_low_s16(y));
    return vaddq_s32(sum, vpaddq_s32(low, vmull_high_s16(x, y)));
}

#else
#include <immintrin.h>
#if defined(__AVX512F__) && (defined(__AVX512VNNI__) || defined(_MSC_VER))
#define LANES 8
#define REGISTERS 32
typedef __m512d vd;
typedef __m512 vf;
typedef __m512i vi;
#define X86(name) _mm512_##name
#define X86_WHOLE(name) _mm512_##name##si512
#define X86_FROM_INTEGERS _mm512_castsi512_pd
#define vd_splat_bits _mm512_set1_epi64
#define vd_less(a, b) ((unsigned)_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ))
#define vd_unequal(a, b) _mm512_maskz_mov_pd(_mm512_cmp_pd_mask(a, b, _CMP_NEQ_OQ), vd_splat(1))
#if defined(__GNUC__) && !defined(__clang__)
/* With the intrinsic, GCC 12 copies every sum to another register and back in each step. */
static inline vi vi_dot(vi sum, vi a, vi b) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}
#else
#define vi_dot _mm512_dpwssd_epi32
#endif
#define vi_not_negative(a) ((unsigned)_mm512_cmpge_epi32_mask(a, _mm512_setzero_si512()))
#define vi_low(a) _mm512_cvtepi32_pd(_mm512_castsi512_si256(a))
#define vi_high(a) _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64(a, 1))
#elif defined(__AVX2__)
#define LANES 4
#define REGISTERS 16
typedef __m256d vd;
typedef __m256 vf;
typedef __m256i vi;
#define X86(name) _mm256_##name
#define X86_WHOLE(name) _mm256_##name##si256
#define X86_FROM_INTEGERS _mm256_castsi256_pd
#define vd_splat_bits _mm256_set1_epi64x
#define vd_less(a, b) ((unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ)))
#define vd_unequal(a, b) _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_NEQ_OQ), vd_splat(1))
#define vi_dot(sum, a, b) _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
#define vi_not_negative(a) (0xffu ^ _mm256_movemask_ps(_mm256_castsi256_ps(a)))
#define vi_low(a) _mm256_cvtepi32_pd(_mm256_castsi256_si128(a))
#define vi_high(a) _mm256_cvtepi32_pd(_mm256_extracti128_si256(a, 1))
#else
#define LANES 2
#define REGISTERS 16
typedef __m128d vd;
typedef __m128 vf;
typedef __m128i vi;
#define X86(name) _mm_##name
#define X86_WHOLE(name) _mm_##name##si128
#define X86_FROM_INTEGERS _mm_castsi128_pd
#define vd_splat_bits _mm_set1_epi64x
#define vd_less(a, b) ((unsigned)_mm_movemask_pd(_mm_cmplt_pd(a, b)))
#define vd_unequal(a, b) _mm_and_pd(_mm_cmpneq_pd(a, b), vd_splat(1))
#define vi_dot(sum, a, b) _mm_add_epi32(sum, _mm_madd_epi16(a, b))
#define vi_not_negative(a) (0xfu ^ _mm_movemask_ps(_mm_castsi128_ps(a)))
#define vi_low _mm_cvtepi32_pd
#define vi_high(a) _mm_cvtepi32_pd(_mm_unpackhi_epi64(a, a))
#endif
#define VD(op) X86(op##_pd)
#define VF(op) X86(op##_ps)
#define vd_load VD(loadu)
#define vf_load VF(loadu)
#define vi_load(p) X86_WHOLE(loadu_)((const vi *)(p))
#define vd_store VD(storeu)
#define vf_store VF(storeu)
#define vd_splat VD(set1)
#define vf_splat VF(set1)
#define vi_splat X86(set1_epi32)
#define vi_plus X86(add_epi32)
#define vi_and X86_WHOLE(and_)
#define vd_abs(a) VD(andnot)(vd_splat(-0.0), a)
#define vd_bits(bits) X86_FROM_INTEGERS(vd_splat_bits(bits))
#define vd_tag(a, tag) VD(or)(VD(andnot)(vd_bits(0xffffffffu), a), vd_bits(tag))
#define vd_shift_left(a, bits) X86_FROM_INTEGERS(X86(slli_epi64)(X86_WHOLE(castpd_)(a), bits))
#endif

#define vd_add VD(add)
#define vd_sub VD(sub)
#define vd_mul VD(mul)
#define vd_div VD(div)
#define vd_min VD(min)
#define vd_max VD(max)
#define vd_sqrt VD(sqrt)
#define vf_add VF(add)
#define vf_mul VF(mul)
#define vf_min VF(min)
#define vf_max VF(max)

/* Twins that give the same bits on other execution units. */
#if LANES == 8
#define vd_unsigned_min(a, b) \
    _mm512_castsi512_pd(_mm512_min_epi64(_mm512_castpd_si512(a), _mm512_castpd_si512(b)))
#define vf_unsigned_min(a, b) \
    _mm512_castsi512_ps(_mm512_min_epi32(_mm512_castps_si512(a), _mm512_castps_si512(b)))
#else
#define vd_unsigned_min vd_min
#define vf_unsigned_min vf_min
#endif
#if LANES == 8 || (LANES == 4 && (defined(__FMA__) || defined(_MSC_VER)))
#define vd_add_by_multiplier(a, b) VD(fmadd)(a, vd_splat(1), b)
#else
#define vd_add_by_multiplier vd_add
#endif

#ifdef _MSC_VER
#include <intrin.h>
#define prefetch(p) ((void)(p))
static inline int lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#else
#define prefetch __builtin_prefetch
#define lowest_bit __builtin_ctzll
#endif

#endif
