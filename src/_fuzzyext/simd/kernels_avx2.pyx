"""The tile kernels for AVX2. setup.py sets the compiler flags."""

include "kernels.pxi"
