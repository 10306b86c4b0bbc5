"""The arc over a chord of a sphere, without `np.arcsin`, which differs between CPUs.

Searches compare chords, so the arc must never fall as the chord grows, not even by rounding. Each
step below is monotone, since the series has positive terms only.
"""

import math

import numpy as np

from fuzzyext._model.types import Floats

_TERMS = 30  # each is under a quarter of the one before, so later ones would add nothing
_OPPOSITE = 1 - 4 * 2.0**-52  # rounding can shorten the squared chord between antipodes to this


def _arcsine_excess(square: Floats) -> Floats:
    """asin(s) / s - 1 by Taylor's series, for s² ≤ ¼."""
    term, total = square / 6, np.zeros_like(square)
    for odd in range(3, 2 * _TERMS + 3, 2):
        total = total + term
        term = term * (square * (odd * odd / ((odd + 1) * (odd + 2))))
    return total


def arc_over(squared_chords: Floats, radius: float) -> Floats:
    """2r asin(s) with s = chord / 2r. Above s = ½, asin(s) = π/2 - 2 asin(√((1 - s) / 2))."""
    squares = squared_chords / (4 * radius * radius)
    near = squares <= 0.25
    mirrored = np.where(squares < _OPPOSITE, (1 - np.sqrt(squares)) / 2, 0)
    lengths = np.sqrt(np.where(near, squared_chords, mirrored))
    lengths = lengths + lengths * _arcsine_excess(np.where(near, squares, mirrored))
    seam = radius * (math.pi / 3)  # where the two formulas meet: rounding must not make them cross
    far = np.maximum(radius * (math.pi - 4 * lengths), seam)
    return np.where(near, np.minimum(lengths, seam), far)
