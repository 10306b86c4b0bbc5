cdef enum:
    # No sketch is longer, but for its rounding. Sums of four such squares fit 31 bits.
    LONGEST = 16000
