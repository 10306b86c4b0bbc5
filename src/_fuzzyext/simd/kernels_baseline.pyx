"""The tile kernels for SSE2 on x86-64, NEON on Arm. setup.py sets the compiler flags."""

include "kernels.pxi"
