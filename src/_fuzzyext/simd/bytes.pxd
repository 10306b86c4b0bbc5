# The product of two 8-bit codes, exact on every instruction set. codes.pxd has their layout.
#
# On x86 one factor must be unsigned, so it is *lifted* by LARGEST_BYTE. That adds LARGEST_BYTE
# times the sum of the other factor's entries, which that code carries, negated, as its *debts*.
#
#     total = vb_owed(the whole code's debt)
#     for each block:
#         part = vb_open(total, the block's debts)
#         for each word: part = vb_dot(part, lifted, plain)
#         total = vb_close(total, part)
#
# With a dot-product instruction `part` is the total itself. Without one it is two 16-bit sums.

from libc.stdint cimport int32_t

from _fuzzyext.simd.vector cimport vi


cdef extern from "bytes.h" nogil:
    void vb_store_lifted(int32_t* target, vi a)
    vi vb_owed(int32_t debt)
    vi vb_open(vi total, int32_t debts)
    vi vb_dot(vi part, vi lifted, vi plain)
    vi vb_close(vi total, vi part)
