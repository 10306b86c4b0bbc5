"""Levels worth looking at."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import safe_units
from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy._joins import Joins

_NOISE = 1e-15  # so that 0.3 - 0.2 and 0.2 - 0.1 are a tie, which the coarser level wins
_MOST_CLASSES_BY_F = 20


def _runs(counts: Integers) -> Integers:
    """The first level of each run of levels that have the same count."""
    return np.flatnonzero(np.diff(counts, prepend=0))


def level_by_gap(levels: Floats, counts: Integers, most: int, *, finest: bool = False) -> int:
    """The first level of the run, with two or more large classes, that spans most of the α axis.

    The gap up to 1 only tells that objects differ, so it competes only with `finest`.
    """
    starts = _runs(counts)
    ends = np.append(starts[1:], len(counts)) - 1
    eligible = (counts[starts] >= 2) & (counts[starts] <= most)
    starts, ends = starts[eligible], ends[eligible]
    if not starts.size:
        return 0
    spans = levels[ends] - levels[starts - 1]
    if not finest:
        spans[starts == len(counts) - 1] = -1
    return int(starts[(spans >= spans.max() - _NOISE).argmax()])


def level_by_f(joins: Joins, X: ArrayLike, min_size: int, max_clusters: int | None) -> int:
    """Of the levels that a cut by count can give, the one with the largest F statistic."""
    table = observations(X)
    if len(table.values) != joins.n:
        raise ValueError(f"X has {len(table.values)} rows, but the hierarchy has {joins.n} objects")
    table.extremes()
    units = safe_units(table.values.min(axis=0), table.values.max(axis=0))
    rows = units(table.values) if units else table.values

    cap = max_clusters or min(max(math.isqrt(joins.n), 2), _MOST_CLASSES_BY_F)
    counts = joins.large_counts(min_size)
    levels = _runs(np.maximum.accumulate(counts))[1:]
    levels = levels[counts[levels] <= cap]
    if not levels.size:
        return 0
    stops = (joins.n - joins.counts[levels[::-1]]).astype(np.int32)
    kept, within, total = _backend.active.cuts.scatters(
        rows - rows[0], joins.parent, joins.order, stops, min_size
    )[:, ::-1]
    classes = counts[levels]
    with np.errstate(divide="ignore", invalid="ignore"):
        f = (total - within) * (kept - classes) / (within * (classes - 1))
    return int(levels[np.where(np.isnan(f), -1, f).argmax()])  # single objects have no F
