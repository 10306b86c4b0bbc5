from libc.stdint cimport int32_t

cdef enum:
    LINE = 16  # slots whose codes are stored side by side: a cache line for each word
    SHELF = 32  # slots that are searched together: two of the widest vectors
    GROUP = 4  # seekers that are multiplied together; fewer take as long
    BATCH = 32  # seekers in one scan; their products take far longer than reading the codes

# The centres of classes, by slot. linkage/coded_centres.pyx says what their parts mean.
ctypedef struct Shelves:
    int32_t* codes
    double* unit
    double* base  # infinite in an empty slot
    double* lightness
    Py_ssize_t words

# A class that looks for a partner in the slots before its own, at a cost below `limit`.
ctypedef struct Seeker:
    const int32_t* code
    double unit, base, lightness, limit
    Py_ssize_t slot

ctypedef struct Hit:
    double bound  # base + base - unit * unit * (code · code)
    int32_t seeker, slot

ctypedef struct CodedKernels:
    # Goes down from the shelf before `shelf[0]` to `last`, and stops after the first that has pairs
    # with bound < limit * (lightness + lightness). Lists them, each seeker's slots ascending. They
    # may include the slots after a seeker's own on its shelf.
    Py_ssize_t (*next_hits)(
        const Shelves* shelves, const Seeker* seekers, Py_ssize_t count, Py_ssize_t* shelf,
        Py_ssize_t last, Hit* hits,
    ) noexcept nogil
    # |(a - b) + (a_offset - b_offset)|², summed in the same order on every instruction set.
    double (*offset_square)(
        const double* a, const double* a_offset, const double* b, const double* b_offset,
        Py_ssize_t features,
    ) noexcept nogil


cdef inline int32_t* code_in(const Shelves* shelves, Py_ssize_t slot) noexcept nogil:
    """A slot's first word. The others follow at steps of LINE."""
    return shelves.codes + (slot & -LINE) * shelves.words + (slot & (LINE - 1))
