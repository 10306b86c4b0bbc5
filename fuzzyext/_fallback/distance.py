"""Distances: differences first, features folded in order."""

import numpy as np

from fuzzyext._fallback.arc import arc_over
from fuzzyext._fallback.exponential import decay, logarithm
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

_WHOLE_POWER_LIMIT, _NEGLIGIBLE = 64, 700  # as in simd/minkowski.pxi
_FLOAT64 = np.finfo(np.float64)


def _sum_in_order(terms: Floats) -> Floats:
    return np.add.accumulate(terms, axis=1)[:, -1]  # `sum` would add pairwise


def _raised(base: Floats, power: float) -> Floats:
    if power in range(1, _WHOLE_POWER_LIMIT + 1):
        return np.multiply.accumulate([base] * int(power))[-1]
    return decay(np.minimum(logarithm(np.maximum(base, _FLOAT64.tiny)) * -power, _NEGLIGIBLE))


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 / 0 is 0."""
    with np.errstate(over="ignore"):
        return np.minimum(above / np.where(below, below, 1), _FLOAT64.max)


def _fold(points: Points, row: Floats, others: Floats) -> Floats:
    differences = np.abs(others - row)
    match points.fold:
        case Fold.SQUARES:
            return _sum_in_order(differences * differences)
        case Fold.ABSOLUTES:
            return _sum_in_order(differences)
        case Fold.LARGEST:
            return differences.max(axis=1)
        case Fold.MISMATCHES:
            return (others != row).sum(axis=1, dtype=np.float64)
        case Fold.MINKOWSKI:
            largest = differences.max(axis=1)
            total = _sum_in_order(_raised(_ratio(differences, largest[:, None]), points.power))
            return largest * _raised(np.maximum(total, 1), 1 / points.power)
        case Fold.CAPPED:
            return _sum_in_order(np.minimum(differences, 1))
        case Fold.JACCARD:
            return _ratio(differences.sum(axis=1), np.maximum(others, row).sum(axis=1))
        case Fold.SORENSEN | Fold.BRAY_CURTIS:
            return _ratio(_sum_in_order(differences), _sum_in_order(np.abs(others + row)))
        case Fold.GOWER:
            half = len(row) // 2
            both = others[:, half:] * row[half:]
            return _ratio(_sum_in_order(np.minimum(differences[:, :half], both)), both.sum(axis=1))
        case Fold.CANBERRA:
            return _sum_in_order(_ratio(differences, np.abs(others) + np.abs(row)))
        case Fold.PRODUCTS:
            return _sum_in_order(others * row) + 0.0  # a sum starts from 0, so it is never -0
        case Fold.MINIMA:
            return _sum_in_order(np.minimum(others, row)) + 0.0
        case Fold.GAUSSIANS:
            return _sum_in_order(decay(0.75 * (differences * differences)))
        case Fold.GEOMETRIC:
            return _ratio(_sum_in_order(np.minimum(others, row) ** 2), _sum_in_order(others * row))


def _distances(points: Points, row: Floats, others: Floats) -> Floats:
    raw = _fold(points, row, others)
    if points.finish == Finish.ROOT:
        return np.sqrt(raw)
    if points.finish == Finish.ARC:
        return arc_over(raw, points.radius)
    return raw / {Finish.PLAIN: 1, Finish.HALF: 2, Finish.MEAN: len(row)}[points.finish]


def pairwise(points: Points, others: Points, out: Floats, call: Call) -> None:
    """Fills `out` with the distance from each row of `points` to each row of `others`."""
    for i, row in enumerate(points.rows):
        out[i] = _distances(points, row, others.rows)


def condensed(points: Points, out: Floats, call: Call) -> None:
    """Fills `out` with the distances above the diagonal, row by row."""
    start = 0
    for i, row in enumerate(points.rows[:-1], 1):
        later = points.rows[i:]
        out[start : start + len(later)] = _distances(points, row, later)
        start += len(later)


def directions(rows: Floats, centred: bool, out: Floats, call: Call) -> None:
    """Fills `out` with the rows at unit length, or with NaN where a row has no direction."""
    if centred:
        rows = rows - rows[:, :1]  # exact for a constant row, and far from the origin
        rows = rows - _sum_in_order(rows)[:, None] / rows.shape[1]
    with np.errstate(invalid="ignore"):
        # This first division makes proportional rows equal, and keeps the squares in range.
        rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    out[:] = rows / np.sqrt(_sum_in_order(rows * rows))[:, None]


def extremes(matrix: Reals, call: Call) -> tuple[float, float]:
    """The least and the greatest entry; both are NaN if any entry is."""
    return float(matrix.min()), float(matrix.max())


def is_symmetric(matrix: Reals, tolerance: float, call: Call) -> bool:
    """Whether no entry differs from its mirror image by more than `tolerance`."""
    with np.errstate(invalid="ignore", over="ignore"):
        return not (np.abs(matrix.astype(np.float64) - matrix.T) > tolerance).any()
