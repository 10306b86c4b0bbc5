"""The filter's product once more, for a CPU that adds an 8-bit dot product to AVX2 or NEON.

That is AVX-VNNI on x86, and the dot product extension on Arm. setup.py sets the compiler flags.
"""

from _fuzzyext.simd.kernels cimport Kernels

include "sieve.pxi"
include "filter_kernels.pxi"


def fill(size_t address):
    fill_filter_kernels(&(<Kernels*>address).search)
