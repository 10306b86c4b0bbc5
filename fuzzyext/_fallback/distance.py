"""Distances: differences first, features folded in order."""

import numpy as np

from fuzzyext._fallback.exponential import decay
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

_WHOLE_POWER_LIMIT = 64


def _sum_in_order(terms: Floats) -> Floats:
    return np.add.accumulate(terms, axis=1)[:, -1]  # `sum` would add pairwise


def _raised(base: Floats, power: float) -> Floats:
    if power in range(1, _WHOLE_POWER_LIMIT + 1):
        return np.multiply.accumulate([base] * int(power))[-1]
    return np.float_power(base, power)  # the C library's pow; `np.power` depends on the CPU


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
            unit = np.maximum(differences.max(axis=1), np.finfo(np.float64).tiny)
            total = _sum_in_order(_raised(differences / unit[:, None], points.power))
            return unit * _raised(total, 1 / points.power)
        case Fold.JACCARD:
            return differences.sum(axis=1) / np.maximum(np.maximum(others, row).sum(axis=1), 1)
        case Fold.PRODUCTS:
            return _sum_in_order(others * row) + 0.0  # a sum starts from 0, so it is never -0
        case Fold.MINIMA:
            return _sum_in_order(np.minimum(others, row)) + 0.0
        case Fold.GAUSSIANS:
            return _sum_in_order(decay(0.75 * (differences * differences)))
        case Fold.GEOMETRIC:
            products = _sum_in_order(others * row)
            return _sum_in_order(np.minimum(others, row) ** 2) / np.where(products, products, 1)


def _distances(points: Points, row: Floats, others: Floats) -> Floats:
    raw = _fold(points, row, others)
    if points.finish == Finish.ROOT:
        return np.sqrt(raw)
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
