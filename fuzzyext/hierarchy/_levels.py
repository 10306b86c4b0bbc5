"""The paper's last step: the distinct levels, read after rounding.

By default a level has 12 places, which absorbs the noise in decimal ties. Within 1e-9 of 0 or 1
that would leave it under four digits, so there it gets more, down to float64's own noise.
"""

import math

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.noise import DOUBLE_EPSILON, fits_float32, is_residue
from fuzzyext._input.options import whole_number
from fuzzyext._input.relations import Relation
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Decimals, Floats, Indices

_MOST_DECIMALS = 22  # the largest power of ten that a float64 holds exactly
_WHOLE = -(2.0**53)  # from here down every float64 is a whole number
_PLACES, _DIGITS = 12, 4
_EDGE = 1e-9  # the least number to which those places give those digits
_SURE_PLACES = 14  # of a difference between numbers near 1
_NOISE = 16 * DOUBLE_EPSILON  # in a similarity near 1, or in a distance as a share of the largest
_BELOW_ONE = math.nextafter(1, 0)
# One wild cell can leave all real distances below that share of the largest. So a distance is also
# taken as real from this size on: it is above the noise of coordinates up to a million.
_REAL_DISTANCE = 1e-9
# The places that a narrow float can stand for. One that was widened may be a true float64 such as
# 5 / 4096, which is never this near a shorter decimal.
_NARROW_PLACES = {np.float16: 3, np.float32: 7, np.float64: 4}


def check_decimals(decimals: object) -> Decimals:
    if isinstance(decimals, str) and decimals == "auto":
        return "auto"
    return None if decimals is None else whole_number("decimals", decimals, 0, _MOST_DECIMALS)


def levels_of_distances(found: Separations, decimals: Decimals, angle_noise: float = 0) -> Merges:
    """Reuses the merges' arrays. `angle_noise` is what rounding leaves of a cosine's distance."""
    parent, rank, values = found.merges
    largest, similarities = found.largest or 1, _backend.active.cuts.similarities
    divisor = 1 if found.relative else largest
    levels = similarities(values, divisor, _PLACES if decimals == "auto" else decimals)
    if decimals != "auto":
        return _distinct(parent, rank, levels)
    if levels.item(0) < _EDGE:
        near = slice(values.searchsorted(-divisor, "right"), levels.searchsorted(_EDGE))
        if near.start < near.stop:  # those before are exactly 0
            levels[near] = _few_digits(1 + values[near] / divisor).round(_SURE_PLACES)
    noise = min(_NOISE, _REAL_DISTANCE / largest)
    if angle_noise:  # no wild cell stretches a cosine, so 12 places serve; but all may be noise
        noise = max(0.5 * 10.0**-_PLACES, angle_noise / largest)
    end = len(values)
    if end and values.item(-1) >= -noise * divisor:
        end = int(values.searchsorted(-noise * divisor))
        levels[end:] = 1
    if end and values.item(end - 1) / divisor > -_EDGE:
        _refine_near_one(1 + values[:end] / divisor, levels[:end])
    return _distinct(parent, rank, levels)


def levels_of_relation(merges: Merges, decimals: Decimals, relation: Relation) -> Merges:
    """Reuses the merges' arrays."""
    parent, rank, values = merges
    levels = np.empty(len(values) + 1)
    levels[:-1], levels[-1] = values, 1
    if len(values) and values.item(-1) > 1:  # by rounding noise
        np.minimum(levels, 1, out=levels)
    if decimals != "auto":
        return _distinct(parent, rank, _rounded(levels, decimals) + 0.0)  # -0 becomes 0
    rounded = _as_written(levels, relation.precision)
    if rounded is None:
        rounded = _rounded(levels.copy(), _PLACES)
        end = levels.searchsorted(1 - _NOISE)
        if end and levels.item(end - 1) > 1 - _EDGE:
            _refine_near_one(levels[:end], rounded[:end])
    if levels.item(0) < _EDGE:
        near = slice(*levels.searchsorted([-_EDGE, _EDGE]))
        if levels[near].any():
            rounded[near] = _near_zero(levels[near], relation.signed)
            np.maximum.accumulate(rounded, out=rounded)
        rounded += 0.0
    return _distinct(parent, rank, rounded)


def _near_zero(levels: Floats, signed: bool) -> Floats:
    """A relation's tiny levels. They hold noise if they come from terms that cancel."""
    short = _few_digits(levels)
    least = levels[(levels != 0) & (np.abs(levels) < _NOISE)]
    if signed or (least.size and is_residue(least).all()):
        return short.round(_SURE_PLACES)
    # No level is below the entries that it stands for, so a cut at one of them joins its pair.
    return np.maximum(short, levels[short.searchsorted(short, "right") - 1])


def _rounded(levels: Floats, places: int | None) -> Floats:
    if places is not None:
        fractional = levels[levels.searchsorted(_WHOLE) :] if levels.item(0) < _WHOLE else levels
        fractional.round(places, out=fractional)
    return levels


def _few_digits(values: Floats) -> Floats:
    """By way of text, which rounds exactly at any exponent."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([float(f"{value:.{_DIGITS - 1}e}") for value in distinct.tolist()])[places]


def _refine_near_one(levels: Floats, rounded: Floats) -> None:
    """Gives more places to the levels near 1, and keeps each of them below it."""
    for places in range(_PLACES + 1, 17):
        start = levels.searchsorted(1 - 10.0 ** (_DIGITS - places))
        rounded[start:] = levels[start:].round(places) if places < 16 else levels[start:]
    np.minimum(rounded, _BELOW_ONE, out=rounded)


def _as_written(levels: Floats, precision: type[np.floating]) -> Floats | None:
    """Narrow floats as the greater of themselves and the decimal that they stand for; else None.

    float32's 0.7 is just below 0.7, and its 0.8 just above 0.8. Each is cut at either value.
    """
    if not fits_float32(levels.item(len(levels) // 2)):  # one of them settles most cases
        return None
    narrow = np.float32 if precision is np.float64 else precision
    with np.errstate(over="ignore", under="ignore"):
        if (levels.astype(narrow) != levels).any():
            return None
        written = levels.round(_NARROW_PLACES[precision])
        return np.where(written.astype(narrow) == levels, np.maximum(written, levels), levels)


def _distinct(parent: Indices, rank: Indices, levels: Floats) -> Merges:
    """The merges with each of these ascending levels once."""
    count = _backend.active.cuts.coarsen(parent, rank, levels)
    return Merges(parent, rank, levels if count == len(levels) else levels[:count].copy())
