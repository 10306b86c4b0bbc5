# The kernels for bits and sparse rows. overlap_kernels.pxd describes each.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from _fuzzyext.simd.bitwise cimport (
    BIT_WORDS, vb, vb_add, vb_and, vb_halve, vb_load, vb_majority, vb_parity, vb_splat, vb_store,
)
from _fuzzyext.simd.metric cimport ABSOLUTES, JACCARD, MINIMA, MISMATCHES, SORENSEN, SQUARES, Fold
from _fuzzyext.simd.overlap_kernels cimport (
    ADDENDS, BLOCK, SLICE_BITS, SLICE_WORDS, OverlapKernels, Term, overlap,
)
from _fuzzyext.simd.vector cimport (
    LANES, vd, vd_add, vd_div, vd_less, vd_load, vd_max, vd_mul, vd_splat, vd_store, vd_sub,
)

cdef enum:
    STEP_DIGITS = 4  # ADDENDS is 2 to this power
    MOST_DIGITS = 16  # of a count, since features are numbered in 16 bits


cdef inline vb add_bits(vb* digit, vb a, vb b) noexcept nogil:
    """A full adder in every bit: adds a and b to the digit, and returns the carry."""
    cdef vb carry = vb_majority(a, b, digit[0])
    digit[0] = vb_parity(a, b, digit[0])
    return carry


cdef inline vb add_four(
    vb* digits, const uint64_t* slices, const uint16_t* listed, Py_ssize_t first
) noexcept nogil:
    cdef vb addends[4]
    cdef Py_ssize_t k
    for k in range(4):
        addends[k] = vb_load(slices + SLICE_WORDS * (listed[first + k] if listed else first + k))
    cdef vb carry = add_bits(digits, addends[0], addends[1])
    return add_bits(digits + 1, carry, add_bits(digits, addends[2], addends[3]))


cdef inline vb add_eight(
    vb* digits, const uint64_t* slices, const uint16_t* listed, Py_ssize_t first
) noexcept nogil:
    cdef vb carry = add_four(digits, slices, listed, first)
    return add_bits(digits + 2, carry, add_four(digits, slices, listed, first + 4))


cdef inline void add_slices(
    const uint64_t* slices, const uint16_t* listed, Py_ssize_t steps, vb* out, uint64_t* carries
) noexcept nogil:
    """Harley and Seal's count: the sum's lowest digits, and a carry out of them for each step."""
    cdef vb digits[STEP_DIGITS]
    cdef vb first, second
    cdef Py_ssize_t k
    for k in range(STEP_DIGITS):
        digits[k] = vb_splat(0)
    for k in range(steps):
        first = add_eight(digits, slices, listed, k * ADDENDS)
        second = add_eight(digits, slices, listed, k * ADDENDS + 8)
        vb_store(carries + k * SLICE_WORDS, add_bits(digits + 3, first, second))
    for k in range(STEP_DIGITS):
        out[k] = digits[k]


cdef inline void gather_digits(const vb* digits, Py_ssize_t count, uint64_t* out) noexcept nogil:
    """Writes each row's digits, at most eight, as that row's byte."""
    cdef vb totals[SLICE_BITS]
    cdef vb digit, lowest = vb_splat(0x0101010101010101ULL)
    cdef Py_ssize_t place, bit
    for bit in range(SLICE_BITS):
        totals[bit] = vb_splat(0)
    for place in range(count - 1, -1, -1):
        digit = digits[place]
        for bit in range(SLICE_BITS):
            totals[bit] = vb_add(vb_add(totals[bit], totals[bit]), vb_and(digit, lowest))
            digit = vb_halve(digit)
    for bit in range(SLICE_BITS):
        vb_store(out + bit * SLICE_WORDS, totals[bit])


cdef void count_bits(
    const uint64_t* slices, const uint16_t* listed, Py_ssize_t count, uint64_t* carries, double* out
) noexcept nogil:
    cdef vb digits[MOST_DIGITS]
    cdef uint64_t low[SLICE_BITS * SLICE_WORDS]
    cdef uint64_t high[SLICE_BITS * SLICE_WORDS]
    cdef Py_ssize_t k, part, word, known, steps, needed = 0
    while count >> needed:
        needed += 1
    for part in range(SLICE_WORDS // BIT_WORDS):
        word, steps, known = part * BIT_WORDS, (count + ADDENDS - 1) // ADDENDS, STEP_DIGITS
        if listed:  # always, but the inlined loop need not test it again
            add_slices(slices + word, listed, steps, digits, carries)
        while known < needed:  # the carries are counted in their turn
            for k in range(ADDENDS):
                vb_store(carries + (steps + k) * SLICE_WORDS, vb_splat(0))
            steps = (steps + ADDENDS - 1) // ADDENDS
            add_slices(carries, NULL, steps, digits + known, carries)
            known += STEP_DIGITS
        gather_digits(digits, min(needed, 8), low + word)
        gather_digits(digits + 8, needed - 8, high + word)
    for k in range(BLOCK):
        out[k] = <int>((<uint8_t*>low)[k] + ((<uint8_t*>high)[k] << 8))


cdef inline void add_overlaps_as(
    Fold fold, const double* values, const int32_t* keys, Py_ssize_t count, const Term** matches,
    double* out,
) noexcept nogil:
    cdef const Term* term
    cdef const double* dense
    cdef Py_ssize_t k, at
    cdef double x
    memset(out, 0, BLOCK * sizeof(double))
    for k in range(count):
        term, x = matches[keys[k]], values[k]
        if not term:
            continue
        dense = term.dense
        if dense:
            for at in range(BLOCK):
                out[at] += overlap(fold, x, dense[at])
        else:
            for at in range(term.count):
                out[term.postings[at].lane] += overlap(fold, x, term.postings[at].value)


cdef void add_overlaps(
    Fold fold, const double* values, const int32_t* keys, Py_ssize_t count, const Term** matches,
    double* out,
) noexcept nogil:
    """Each branch inlines the loops for one fold."""
    if fold == ABSOLUTES or fold == MINIMA:  # MINIMA is given no negative value
        add_overlaps_as(ABSOLUTES, values, keys, count, matches, out)
    elif fold == MISMATCHES:
        add_overlaps_as(MISMATCHES, values, keys, count, matches, out)
    else:
        add_overlaps_as(SQUARES, values, keys, count, matches, out)


cdef bint from_overlaps(
    Fold fold, double weight, double size, const double* sizes, Py_ssize_t count, double close,
    double* values,
) noexcept nogil:
    """`from_overlap`, a vector at a time."""
    cdef vd both, shared, raw
    cdef unsigned any_close = 0
    cdef Py_ssize_t v
    for v in range((count + LANES - 1) // LANES):
        both = vd_add(vd_splat(size), vd_load(sizes + v * LANES))
        shared = vd_load(values + v * LANES)
        raw = vd_sub(both, vd_add(shared, shared))
        if fold == JACCARD:
            raw = vd_div(raw, vd_max(vd_sub(both, shared), vd_splat(1)))
        elif fold == SORENSEN:
            raw = vd_div(raw, vd_max(both, vd_splat(1)))
        else:
            any_close |= vd_less(raw, vd_mul(both, vd_splat(close)))
            raw = vd_mul(raw, vd_splat(weight))
        vd_store(values + v * LANES, raw)
    return any_close != 0


cdef void fill_overlap_kernels(OverlapKernels* table) noexcept:
    table.count_bits = count_bits
    table.add_overlaps = add_overlaps
    table.from_overlaps = from_overlaps
