/* The minimum of two vectors, where the first has no sign bit set.
 * Such pairs compare as their bits do, and integer units can work beside the floating-point ones. */
#ifndef FUZZYEXT_UNSIGNED_MIN_H
#define FUZZYEXT_UNSIGNED_MIN_H
#include "vector.h"

#if LANES == 8
#define vd_unsigned_min(a, b) \
    _mm512_castsi512_pd(_mm512_min_epi64(_mm512_castpd_si512(a), _mm512_castpd_si512(b)))
#define vf_unsigned_min(a, b) \
    _mm512_castsi512_ps(_mm512_min_epi32(_mm512_castps_si512(a), _mm512_castps_si512(b)))
#else
#define vd_unsigned_min vd_min
#define vf_unsigned_min vf_min
#endif

#endif
