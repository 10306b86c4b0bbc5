# The max-t composition of tiles, written once for both precisions and every t-norm.
# A maximum is exact, so the order of the terms, and the shape of a tile, change no bit.

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from _fuzzyext.simd.relation_kernels cimport (
    DEPTH, MINIMUM, PRODUCT, TILE_ROWS, UNSIGNED_MINIMUM, Terms, TNorm,
)
from _fuzzyext.simd.vector cimport (
    LANES, REGISTERS, lowest_bit, prefetch, vd, vd_add, vd_less, vd_load, vd_max, vd_min, vd_mul,
    vd_splat, vd_store, vd_unsigned_min, vf, vf_add, vf_load, vf_max, vf_min, vf_mul, vf_splat,
    vf_store, vf_unsigned_min,
)

# The precision and the t-norm are chosen at compile time, by the types of null pointers.
ctypedef struct MinimumNorm:
    char unused
ctypedef struct UnsignedNorm:
    char unused
ctypedef struct ProductNorm:
    char unused
ctypedef struct LukasiewiczNorm:
    char unused

ctypedef fused Norm:
    MinimumNorm
    UnsignedNorm
    ProductNorm
    LukasiewiczNorm

ctypedef fused Grades:
    vd
    vf

cdef enum:
    VECTOR_BYTES = 8 * LANES
    TERM_WORDS = DEPTH // 64  # with a bit for each term
    TILE_VECTORS = REGISTERS // 8  # so the tile takes three quarters of the registers


cdef inline Py_ssize_t grade_bytes(Grades* _kind) noexcept nogil:
    return sizeof(double) if Grades is vd else sizeof(float)


cdef inline Grades grades_at(Grades* _kind, const char* source) noexcept nogil:
    if Grades is vd:
        return vd_load(<const double*>source)
    else:
        return vf_load(<const float*>source)


cdef inline Grades grades_of(Grades* _kind, double value) noexcept nogil:
    if Grades is vd:
        return vd_splat(value)
    else:
        return vf_splat(<float>value)


cdef inline Grades one_grade(Grades* _kind, const char* source, Py_ssize_t index) noexcept nogil:
    if Grades is vd:
        return vd_splat((<const double*>source)[index])
    else:
        return vf_splat((<const float*>source)[index])


cdef inline void store_grades(char* target, Grades a) noexcept nogil:
    """Adding 0 turns -0 into 0: which of them a maximum picks depends on the CPU."""
    if Grades is vd:
        vd_store(<double*>target, vd_add(a, vd_splat(0)))
    else:
        vf_store(<float*>target, vf_add(a, vf_splat(0)))


cdef inline Grades either(Grades a, Grades b) noexcept nogil:
    if Grades is vd:
        return vd_max(a, b)
    else:
        return vf_max(a, b)


cdef inline Grades both(Norm* _norm, Grades a, Grades b) noexcept nogil:
    """The t-norm. Łukasiewicz's is exact in this form; the caller's maximum stops it at 0."""
    if Grades is vd:
        if Norm is MinimumNorm:
            return vd_min(a, b)
        elif Norm is UnsignedNorm:
            return vd_unsigned_min(a, b)
        elif Norm is ProductNorm:
            return vd_mul(a, b)
        else:
            return vd_add(vd_min(a, b), vd_add(vd_max(a, b), vd_splat(-1)))
    else:
        if Norm is MinimumNorm:
            return vf_min(a, b)
        elif Norm is UnsignedNorm:
            return vf_unsigned_min(a, b)
        elif Norm is ProductNorm:
            return vf_mul(a, b)
        else:
            return vf_add(vf_min(a, b), vf_add(vf_max(a, b), vf_splat(-1)))


cdef inline Grades lesser(Grades a, Grades b) noexcept nogil:
    return both(<MinimumNorm*>NULL, a, b)


cdef inline double least_in_tile(Grades* kind, char** out, Py_ssize_t offset) noexcept nogil:
    cdef double lanes[LANES]
    cdef float singles[2 * LANES]
    cdef Grades least = grades_of(kind, INFINITY)
    cdef double result = INFINITY
    cdef Py_ssize_t r, v
    for r in range(TILE_ROWS):
        for v in range(TILE_VECTORS):
            least = lesser(least, grades_at(kind, out[r] + offset + v * VECTOR_BYTES))
    store_grades(<char*>lanes if Grades is vd else <char*>singles, least)
    for v in range(VECTOR_BYTES // grade_bytes(kind)):
        result = min(result, lanes[v] if Grades is vd else singles[v])
    return result


cdef inline uint64_t terms_above(
    Norm* norm, const Terms* terms, Py_ssize_t first, double least
) noexcept nogil:
    """Which of the next 64 terms may exceed `least`. In doubles, float32's t-norms are exact."""
    cdef uint64_t bits = 0
    cdef Py_ssize_t v
    for v in range(64 // LANES):
        bits |= <uint64_t>vd_less(vd_splat(least), both(
            norm, vd_load(terms.left_peaks + first + v * LANES),
            vd_load(terms.panel_peaks + first + v * LANES),
        )) << v * LANES
    return bits


cdef inline void tile_under(
    Norm* norm, Grades* kind, const Terms* terms, char** out, Py_ssize_t offset
) noexcept nogil:
    cdef Grades best[TILE_ROWS][TILE_VECTORS]
    cdef const char* left = terms.left
    cdef const char* panel = terms.panel
    cdef double least = least_in_tile(kind, out, offset) if terms.left_peaks else 0
    cdef uint64_t wanted[TERM_WORDS]
    cdef Py_ssize_t word, k, r, v
    cdef uint64_t bits
    cdef char* target
    for word in range(TERM_WORDS):
        k = terms.depth - 64 * word
        wanted[word] = ~(<uint64_t>0) >> 64 - min(k, 64) if k > 0 else 0
        if terms.left_peaks and k > 0:
            wanted[word] &= terms_above(norm, terms, 64 * word, least)
    for r in range(TILE_ROWS):
        for v in range(TILE_VECTORS):
            prefetch(out[r] + offset + (TILE_VECTORS + v) * VECTOR_BYTES)
            best[r][v] = grades_of(kind, -INFINITY)
    for word in range(TERM_WORDS):
        bits = wanted[word]
        while bits:
            k = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            for r in range(TILE_ROWS):
                for v in range(TILE_VECTORS):
                    best[r][v] = either(best[r][v], both(
                        norm, one_grade(kind, left, r * DEPTH + k),
                        grades_at(kind, panel + (k * TILE_VECTORS + v) * VECTOR_BYTES),
                    ))
    for r in range(TILE_ROWS):
        for v in range(TILE_VECTORS):
            target = out[r] + offset + v * VECTOR_BYTES
            store_grades(target, either(best[r][v], grades_at(kind, target)))


cdef inline void tile_of(
    Grades* kind, TNorm tnorm, const Terms* terms, char** out, Py_ssize_t offset
) noexcept nogil:
    if tnorm == MINIMUM:
        tile_under(<MinimumNorm*>NULL, kind, terms, out, offset)
    elif tnorm == UNSIGNED_MINIMUM:
        tile_under(<UnsignedNorm*>NULL, kind, terms, out, offset)
    elif tnorm == PRODUCT:
        tile_under(<ProductNorm*>NULL, kind, terms, out, offset)
    else:
        tile_under(<LukasiewiczNorm*>NULL, kind, terms, out, offset)


cdef void composition_tile(
    TNorm tnorm, Py_ssize_t itemsize, const Terms* terms, char** out, Py_ssize_t offset
) noexcept nogil:
    if itemsize == sizeof(double):
        tile_of(<vd*>NULL, tnorm, terms, out, offset)
    else:
        tile_of(<vf*>NULL, tnorm, terms, out, offset)


cdef inline void warshall_under(Norm* norm, Grades* kind, char* block, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, k, v, stride = DEPTH * grade_bytes(kind)
    cdef Grades first, second
    cdef char* target
    for k in range(n):
        for i in range(n):
            first = one_grade(kind, block, i * DEPTH + k)
            for v in range((n * grade_bytes(kind) + VECTOR_BYTES - 1) // VECTOR_BYTES):
                second = grades_at(kind, block + k * stride + v * VECTOR_BYTES)
                target = block + i * stride + v * VECTOR_BYTES
                store_grades(target, either(grades_at(kind, target), both(norm, first, second)))


cdef inline void warshall_of(Grades* kind, TNorm tnorm, char* block, Py_ssize_t n) noexcept nogil:
    if tnorm == MINIMUM:
        warshall_under(<MinimumNorm*>NULL, kind, block, n)
    elif tnorm == PRODUCT:
        warshall_under(<ProductNorm*>NULL, kind, block, n)
    else:
        warshall_under(<LukasiewiczNorm*>NULL, kind, block, n)


cdef void warshall(TNorm tnorm, Py_ssize_t itemsize, char* block, Py_ssize_t n) noexcept nogil:
    if itemsize == sizeof(double):
        warshall_of(<vd*>NULL, tnorm, block, n)
    else:
        warshall_of(<vf*>NULL, tnorm, block, n)
