/* Logic on vectors of up to 256 bits. bitwise.pxd says what each operation means. */
#ifndef FUZZYEXT_BITWISE_H
#define FUZZYEXT_BITWISE_H
#include <stdint.h>

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define BIT_WORDS 2
typedef uint64x2_t vb;
#define vb_load vld1q_u64
#define vb_store vst1q_u64
#define vb_splat vdupq_n_u64
#define vb_add vaddq_u64
#define vb_and vandq_u64
#define vb_halve(a) vshrq_n_u64(a, 1)
#define vb_parity(a, b, c) veorq_u64(veorq_u64(a, b), c)
#define vb_majority(a, b, c) vbslq_u64(veorq_u64(a, b), c, a)

#else
#include <immintrin.h>
#ifdef __AVX2__
#define BIT_WORDS 4
typedef __m256i vb;
#define VB(name) _mm256_##name
#define VB_WHOLE(name) _mm256_##name##_si256
#else
#define BIT_WORDS 2
typedef __m128i vb;
#define VB(name) _mm_##name
#define VB_WHOLE(name) _mm_##name##_si128
#endif
#define vb_load(p) VB_WHOLE(loadu)((const vb *)(p))
#define vb_store(p, a) VB_WHOLE(storeu)((vb *)(p), a)
#define vb_splat VB(set1_epi64x)
#define vb_add VB(add_epi64)
#define vb_and VB_WHOLE(and)
#define vb_halve(a) VB(srli_epi64)(a, 1)
#ifdef __AVX512VL__ /* the last argument is the truth table */
#define vb_parity(a, b, c) _mm256_ternarylogic_epi64(a, b, c, 0x96)
#define vb_majority(a, b, c) _mm256_ternarylogic_epi64(a, b, c, 0xe8)
#else
#define vb_parity(a, b, c) VB_WHOLE(xor)(VB_WHOLE(xor)(a, b), c)
#define vb_majority(a, b, c) VB_WHOLE(or)(vb_and(a, b), vb_and(VB_WHOLE(xor)(a, b), c))
#endif
#endif

#endif
