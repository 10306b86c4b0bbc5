"""The tile kernels for AVX-512 with VNNI. setup.py sets the compiler flags."""

include "kernels.pxi"
