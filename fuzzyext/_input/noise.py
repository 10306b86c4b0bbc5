"""Telling what rounding has left from what was measured."""

import math

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Floats

DOUBLE_EPSILON, SINGLE_EPSILON = 2.0**-52, 2.0**-23
_SINGLE_BITS = 24

# The relative spread of sums that should be equal, such as row totals of hundreds of shares.
# float32 has few digits to spare, so less of them are given up.
_DOUBLE_SPREAD, _SINGLE_SPREAD = 64 * DOUBLE_EPSILON, 8 * SINGLE_EPSILON


def fits_float32(value: float) -> bool:
    """Whether it has no more digits than a float32."""
    return math.ldexp(math.frexp(value)[0], _SINGLE_BITS).is_integer()


def each_fits_float32(values: Floats) -> NDArray[np.bool_]:
    return np.ldexp(np.frexp(values)[0], _SINGLE_BITS) % 1 == 0


def is_residue(values: Floats) -> NDArray[np.bool_]:
    """Which values look like 1 - x for an x that should have been 1: a few whole ulps of 1.

    A number that is truly as small, such as exp(-40), has digits further down.
    """
    return (np.abs(values) <= _DOUBLE_SPREAD) & (np.fmod(values, DOUBLE_EPSILON / 2) == 0)


def is_constant(low: Floats, high: Floats) -> NDArray[np.bool_]:
    """Which columns with these extremes are constant, up to rounding."""
    magnitude = np.maximum(-low, high)
    half_spread = high / 2 - low / 2  # the whole could overflow
    if (half_spread > _SINGLE_SPREAD * magnitude + _DOUBLE_SPREAD).all():
        return np.zeros(len(low), np.bool_)  # the usual case, known at little cost
    single = each_fits_float32(low) & each_fits_float32(high)
    narrow = half_spread <= np.where(single, _SINGLE_SPREAD, _DOUBLE_SPREAD) / 2 * magnitude
    counts = (magnitude <= 2.0**53) & (low == np.floor(low)) & (high == np.floor(high))
    return (low == high) | (narrow & ~counts) | (is_residue(low) & is_residue(high))
