# A kernel that takes bytes and the size of an item serves float32 and float64 alike.

ctypedef enum TNorm:  # the codes of fuzzyext/_model/formulas.py
    MINIMUM
    PRODUCT
    LUKASIEWICZ
    UNSIGNED_MINIMUM  # for `tile` alone: faster, if `left` has no sign bit set

ctypedef enum Conversion:  # fuzzyext/_model/formulas.py has the codes and the formulas
    ROW_SHORTFALL
    SHORTFALL
    LINEAR
    DECAY
    QUOTIENT
    DICE
    TANIMOTO

cdef enum:
    # Terms of a composition that are taken at a time. It fixes how products of three or more
    # values are grouped, and so their rounding: it must not depend on the instruction set.
    DEPTH = 128
    TILE_ROWS = 6
    WIDEST_PANEL = 256  # bytes
    PEAKS = 32

# The factors of a tile. Given their peaks, it skips the terms that can raise none of its entries.
ctypedef struct Terms:
    const char* left  # TILE_ROWS rows, DEPTH items apart
    const char* panel  # `depth` rows, `panel_bytes` apart
    Py_ssize_t depth
    const double* left_peaks  # the greatest factor on that side, for each of DEPTH terms; or NULL
    const double* panel_peaks

# A search for the strongest paths from one object. Both arrays are padded with +inf to a multiple
# of PEAKS. An object is *pending* while reached > settled.
ctypedef struct Frontier:
    Py_ssize_t n
    double* reached  # the strongest path found to each object
    double* settled  # the strength up to which the paths on from each object are accounted for
    double weakest  # the least of `reached`
    double peaks[PEAKS]  # the greatest pending `reached`, among objects equal modulo PEAKS

ctypedef struct RelationKernels:
    Py_ssize_t panel_bytes
    # Raises `panel_bytes` of each row of `out`, from `offset` on, to the greatest of the terms.
    void (*tile)(
        TNorm tnorm, Py_ssize_t itemsize, const Terms* terms, char** out, Py_ssize_t offset
    ) noexcept nogil
    # Closes n rows that are DEPTH items apart. It may overwrite the items between them.
    void (*warshall)(TNorm tnorm, Py_ssize_t itemsize, char* block, Py_ssize_t n) noexcept nogil
    # Extends the search by a row of arcs, none stronger than `level`. A closed row also settles.
    void (*absorb)(
        Frontier* frontier, Py_ssize_t itemsize, const char* row, double level, bint closed
    ) noexcept nogil
    # Converts one row of doubles. DICE and TANIMOTO take its own total as `constant`, and every
    # total, padded to whole vectors, in `totals`.
    void (*convert)(
        Conversion conversion, const double* row, Py_ssize_t count, double constant,
        const double* totals, double* out,
    ) noexcept nogil
