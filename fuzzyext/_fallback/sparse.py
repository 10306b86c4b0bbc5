"""Folds of sparse rows: size(x) + size(y) - 2 overlap(x, y), unless that would cancel.

A row's size is its overlap with itself, except that a unit row's is exactly 1.
"""

import numpy as np

from fuzzyext._model.points import Finish, Fold
from fuzzyext._model.rows import SparseRows
from fuzzyext._model.types import Floats, Indices

_CLOSE = 1 / 16  # of the sizes; as in rows/sparse.pyx

Row = tuple[Indices, Floats]


def _overlap(fold: Fold, x: Floats, y: Floats) -> Floats:
    """What each feature adds. No y is 0."""
    if fold in (Fold.ABSOLUTES, Fold.MINIMA):
        return np.where(np.sign(x) == np.sign(y), np.minimum(np.abs(x), np.abs(y)), 0)
    if fold == Fold.MISMATCHES:
        return np.where(x == y, 1, np.where(x != 0, 0.5, 0))
    return x * y


def _values_at(row: Row, wanted: Indices) -> Floats:
    features, values = row
    places = features.searchsorted(wanted)
    return np.where(np.append(features, -1)[places] == wanted, np.append(values, 0)[places], 0)


def _sizes(fold: Fold, finish: Finish, rows: SparseRows) -> Floats:
    if finish == Finish.HALF:
        return np.ones(len(rows))
    return rows.sums(_overlap(fold, rows.values, rows.values))


def fold_sparse(fold: Fold, finish: Finish, one: SparseRows, others: SparseRows) -> Floats:
    """The raw distances from a single row to the others."""
    row = one.row(0)
    shared = others.sums(_overlap(fold, _values_at(row, others.features), others.values))
    if fold in (Fold.PRODUCTS, Fold.MINIMA):
        return shared
    sizes = _sizes(fold, finish, one) + _sizes(fold, finish, others)
    raw = sizes - 2 * shared
    if fold in (Fold.JACCARD, Fold.SORENSEN):
        return raw / np.maximum(sizes - shared if fold == Fold.JACCARD else sizes, 1)
    if fold != Fold.MISMATCHES:
        for j in np.flatnonzero(raw < sizes * _CLOSE).tolist():
            features = np.union1d(row[0], others.row(j)[0])
            gaps = np.abs(_values_at(row, features) - _values_at(others.row(j), features))
            raw[j] = np.add.accumulate(gaps * gaps if fold == Fold.SQUARES else gaps)[-1]
    return raw
