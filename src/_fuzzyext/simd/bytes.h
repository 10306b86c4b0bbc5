/* Products of 8-bit codes, four to a lane of a vi. bytes.pxd says what each operation means. */
#ifndef FUZZYEXT_BYTES_H
#define FUZZYEXT_BYTES_H
#include "vector.h"

#define LARGEST_BYTE 90

#if defined(__aarch64__) || defined(_M_ARM64)
/* Both factors are signed, so nothing is lifted and nothing owed. */
#define vb_store_lifted vst1q_s32
#define vb_owed(word) vi_splat(0)
#define BYTES(a) vreinterpretq_s8_s32(a)
#ifdef WITH_DOT_PRODUCT
#define vb_open(total, word) (total)
#define vb_dot(part, lifted, plain) vdotq_s32(part, BYTES(lifted), BYTES(plain))
#define vb_close(total, part) (part)
#else
#define vb_open(total, word) vi_splat(0)
static inline vi vb_dot(vi part, vi lifted, vi plain) {
    int16x8_t low = vmull_s8(vget_low_s8(BYTES(lifted)), vget_low_s8(BYTES(plain)));
    int16x8_t pairs = vpaddq_s16(low, vmull_high_s8(BYTES(lifted), BYTES(plain)));
    return vreinterpretq_s32_s16(vaddq_s16(vreinterpretq_s16_s32(part), pairs));
}
#define vb_close(total, part) vpadalq_s16(total, vreinterpretq_s16_s32(part))
#endif

#else
#define vb_store_lifted(p, a) \
    X86_WHOLE(storeu_)((vi *)(p), X86(add_epi8)(a, X86(set1_epi8)(LARGEST_BYTE)))
#if LANES == 8 || defined(WITH_DOT_PRODUCT)
/* VNNI sums in 32 bits. */
#define vb_owed vi_splat
#define vb_open(total, word) (total)
#define vb_close(total, part) (part)
#if LANES == 4
#define vb_dot _mm256_dpbusd_avx_epi32
#elif defined(__GNUC__) && !defined(__clang__)
static inline vi vb_dot(vi part, vi lifted, vi plain) { /* for the reason given at vi_dot */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(part) : "v"(lifted), "v"(plain));
    return part;
}
#else
#define vb_dot _mm512_dpbusd_epi32
#endif

#else
/* Two products are at most 2 * 180 * 90, so vpmaddubsw never saturates. The sums do wrap round,
 * but they start from what the lifting adds, so they end on the true value, which fits. */
#define vb_owed(word) vi_splat(0)
#define vb_open(total, word) vi_splat(word)
#define vb_close(total, part) vi_dot(total, part, X86(set1_epi16)(1))
#if LANES == 4
#define vb_dot(part, lifted, plain) _mm256_add_epi16(part, _mm256_maddubs_epi16(lifted, plain))
#else
static inline vi vb_dot(vi part, vi lifted, vi plain) {
    vi even = _mm_mullo_epi16(
        _mm_and_si128(lifted, _mm_set1_epi16(0xff)), _mm_srai_epi16(_mm_slli_epi16(plain, 8), 8));
    vi odd = _mm_mullo_epi16(_mm_srli_epi16(lifted, 8), _mm_srai_epi16(plain, 8));
    return _mm_add_epi16(part, _mm_add_epi16(even, odd));
}
#endif
#endif
#endif

#endif
