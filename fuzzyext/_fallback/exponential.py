"""exp(-x) and ln x from the four operations alone, since NumPy's differ between CPUs."""

import math

import numpy as np

from fuzzyext._model.types import Floats

_VANISHED = 746  # from here exp(-x) rounds to 0
_LOG2_E = 1.4426950408889634
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k times the first is exact
_ROUNDER = 1.5 * 2**52 + 1023 + 64  # rounds to a whole number, and breaks ties as the kernel does
_DEGREE = 13
_LN2, _LOG_DEGREE = 0.6931471805599453, 21


def decay(x: Floats) -> Floats:
    """exp(-x) = 2⁻ᵏ exp(k ln 2 - x), by Taylor's series with the nearest whole k. x ≥ -600."""
    x = np.minimum(x, _VANISHED)
    k = _ROUNDER - (_ROUNDER - x * _LOG2_E)
    rest = (k * _LN2_HIGH - x) + k * _LN2_LOW
    series = np.polyval([1 / math.factorial(d) for d in range(_DEGREE, -1, -1)], rest)
    return np.ldexp(series, -k.astype(np.int32))


def logarithm(x: Floats) -> Floats:
    """ln x = k ln 2 + 2 atanh((f - 1) / (f + 1)), where x = 2ᵏ f and √½ ≤ f < √2."""
    k = np.frexp(x)[1] - (np.frexp(x)[0] < math.sqrt(0.5))
    fraction = np.ldexp(x, -k)
    s = (fraction - 1) / (fraction + 1)
    return k * _LN2 + np.polyval([2 / odd for odd in range(_LOG_DEGREE, 0, -2)], s * s) * s
