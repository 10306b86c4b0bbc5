"""Distances: differences first, features folded in order."""

from collections.abc import Iterator

import numpy as np

from fuzzyext._fallback.arc import arc_over
from fuzzyext._fallback.exponential import decay, logarithm
from fuzzyext._fallback.sparse import fold_sparse
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.rows import SparseRows, UnitRows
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


def _finished(points: Points, raw: Floats) -> Floats:
    if points.finish == Finish.ROOT:
        return np.sqrt(raw)
    if points.finish == Finish.ARC:
        return arc_over(raw, points.radius)
    return raw / {Finish.PLAIN: 1, Finish.HALF: 2, Finish.MEAN: points.rows.shape[1]}[points.finish]


def _distances(points: Points, others: Points, later_only: bool) -> Iterator[Floats]:
    """From each row to the others: all of them, or those with a higher number."""
    spans = ((i, slice(i + 1 if later_only else 0, None)) for i in range(len(points.rows)))
    if isinstance(points.rows, SparseRows) and isinstance(others.rows, SparseRows):
        for i, span in spans:
            one = points.rows[i : i + 1]
            yield _finished(points, fold_sparse(points.fold, points.finish, one, others.rows[span]))
    else:
        rows, columns = points.dense(), others.dense()
        for i, span in spans:
            yield _finished(points, _fold(points, rows[i], columns[span]))


def pairwise(points: Points, others: Points, out: Floats, call: Call) -> None:
    """Fills `out` with the distance from each row of `points` to each row of `others`."""
    for i, distances in enumerate(_distances(points, others, False)):
        out[i] = distances


def condensed(points: Points, out: Floats, call: Call) -> None:
    """Fills `out` with the distances above the diagonal, row by row."""
    start = 0
    for distances in _distances(points, points, True):
        out[start : start + len(distances)] = distances
        start += len(distances)


def scalings(rows: Reals, centred: bool, out: Floats, call: Call) -> None:
    """Fills `out` as `UnitRows` needs it. The length is NaN where a row has no direction."""
    origin, mean, largest, length = out.T
    origin[:] = rows[:, 0] if centred else 0  # exact for a constant row, and far from the origin
    offsets = rows - origin[:, None]
    mean[:] = _sum_in_order(offsets) / rows.shape[1] if centred else 0
    offsets -= mean[:, None]
    # This first division makes proportional rows equal, and keeps the squares in range.
    largest[:] = np.abs(offsets).max(axis=1)
    with np.errstate(invalid="ignore"):
        offsets /= largest[:, None]
    length[:] = np.sqrt(_sum_in_order(offsets * offsets))


def directions(rows: Reals, centred: bool, out: Floats, call: Call) -> None:
    """Fills `out` with the rows at unit length, or with NaN where a row has no direction."""
    unit = UnitRows(rows, np.empty((len(rows), 4)))
    scalings(rows, centred, unit.scalings, call)
    with np.errstate(invalid="ignore"):
        out[:] = unit.dense()


def extremes(matrix: Reals, call: Call) -> tuple[float, float]:
    """The least and the greatest entry; both are NaN if any entry is."""
    return float(matrix.min()), float(matrix.max())


def is_symmetric(matrix: Reals, tolerance: float, call: Call) -> bool:
    """Whether no entry differs from its mirror image by more than `tolerance`."""
    with np.errstate(invalid="ignore", over="ignore"):
        return not (np.abs(matrix.astype(np.float64) - matrix.T) > tolerance).any()
