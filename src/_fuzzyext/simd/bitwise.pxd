from libc.stdint cimport uint64_t


cdef extern from "bitwise.h" nogil:
    enum:
        BIT_WORDS  # 64-bit words in a vector

    ctypedef struct vb:
        pass

    vb vb_load(const uint64_t* source)
    void vb_store(uint64_t* target, vb a)
    vb vb_splat(uint64_t word)
    vb vb_add(vb a, vb b)  # word by word
    vb vb_halve(vb a)  # each word, rounding down
    vb vb_and(vb a, vb b)
    vb vb_parity(vb a, vb b, vb c)  # the low bit of the sum of three bits
    vb vb_majority(vb a, vb b, vb c)  # and its high bit
