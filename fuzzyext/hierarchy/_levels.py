"""The paper's last step: the distinct levels, read after rounding."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.options import whole_number
from fuzzyext._model.merges import Merges

_MOST_DECIMALS = 22  # the largest power of ten that a float64 holds exactly
_WHOLE = -(2.0**53)  # from here down every float64 is a whole number


def check_decimals(decimals: object) -> int | None:
    return None if decimals is None else whole_number("decimals", decimals, 0, _MOST_DECIMALS)


def read_levels(merges: Merges, decimals: int | None) -> Merges:
    """Rounds the values, makes them distinct and ends them with 1. Reuses the merges' arrays."""
    levels = np.empty(len(merges.values) + 1)
    levels[:-1], levels[-1] = merges.values, 1
    if len(levels) > 1 and levels.item(-2) > 1:  # rounding noise in a relation
        np.minimum(levels, 1, out=levels)
    if decimals is not None:
        fractional = levels[levels.searchsorted(_WHOLE) :] if levels.item(0) < _WHOLE else levels
        fractional.round(decimals, out=fractional)
    if levels.item(0) <= 0:
        levels += 0.0  # -0 becomes 0
    count = _backend.active.cuts.coarsen(merges.parent, merges.rank, levels)
    return Merges(merges.parent, merges.rank, levels[:count].copy())
