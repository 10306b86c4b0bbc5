/* Twins of operations in vector.h that give the same bits on other execution units, so that a
 * kernel which mixes the two keeps more of the CPU busy. spare_units.pxd says what each needs. */
#ifndef FUZZYEXT_SPARE_UNITS_H
#define FUZZYEXT_SPARE_UNITS_H
#include "vector.h"

#if LANES == 8
#define vd_unsigned_min(a, b) \
    _mm512_castsi512_pd(_mm512_min_epi64(_mm512_castpd_si512(a), _mm512_castpd_si512(b)))
#define vf_unsigned_min(a, b) \
    _mm512_castsi512_ps(_mm512_min_epi32(_mm512_castps_si512(a), _mm512_castps_si512(b)))
#define vd_add_by_multiplier(a, b) _mm512_fmadd_pd(a, vd_splat(1), b)
#else
#define vd_unsigned_min vd_min
#define vf_unsigned_min vf_min
#define vd_add_by_multiplier vd_add
#endif

#endif
