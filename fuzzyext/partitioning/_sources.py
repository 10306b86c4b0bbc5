"""Distances among the objects of a call, whatever their source, as lengths."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.objects import Objects
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.types import Floats, Indices, Measure
from fuzzyext._runtime.call import Call


def as_lengths(distances: Floats, points: Points | None) -> Floats:
    """In place, and in the user's units.

    Cosine, correlation and sqeuclidean are squares, so their roots are taken: the classes are then
    those of the Euclidean distance that lies behind them.
    """
    if points is None:
        return distances
    exponent = points.exponent
    if points.fold == Fold.SQUARES and points.finish in (Finish.PLAIN, Finish.HALF):
        np.sqrt(distances, out=distances)
        exponent //= 2
    return np.ldexp(distances, exponent, out=distances) if exponent else distances


def neighbours_of(objects: Objects, k: int, call: Call) -> Neighbours:
    found = objects.given_to(_backend.active.neighbours, k, call)
    as_lengths(found.distances, objects.source if isinstance(objects.source, Points) else None)
    return found


def subset(objects: Objects, rows: Indices) -> Objects:
    """For its distances and names alone: the table keeps the values of all objects."""
    source = objects.source
    if len(rows) == objects.size:
        return objects
    if objects.names is not None:
        objects = objects._replace(table=objects.table._replace(row_names=objects.names[rows]))
    if isinstance(source, Points):
        return objects._replace(source=source.take(rows), size=len(rows))
    measure = stored_measure(source, objects.size) if isinstance(source, np.ndarray) else source
    return objects._replace(source=lambda i, others: measure(rows[i], rows[others]), size=len(rows))


def stored_measure(distances: Floats, n: int) -> Measure:
    """Reads rows of square or condensed distances."""
    if distances.ndim == 2:
        return lambda i, columns: distances[i, columns]

    def measure(i: int, columns: Indices) -> Floats:
        low, high = np.minimum(columns, i, dtype=np.int64), np.maximum(columns, i)
        places = low * (2 * n - low - 3) // 2 + high - 1
        return np.where(low < high, distances[places] if distances.size else 0.0, 0.0)

    return measure


def class_gaps(distances: Floats, members: Indices, labels: Indices, n: int) -> Floats:
    """From stored distances, each object's distance to the nearest of each class's `members`."""
    gaps = np.full((labels.max() + 1, n), np.inf)
    if distances.ndim == 2:  # by an object's own row, as for a new one; its column may differ
        order = labels.argsort()
        columns, starts = members[order], labels[order].searchsorted(np.arange(len(gaps)))
        for row in range(n):
            gaps[:, row] = np.minimum.reduceat(distances[row].take(columns), starts)
        return gaps.T
    # Condensed distances hold only the part of each row that lies right of the diagonal.
    label_of = np.full(n, len(gaps))
    label_of[members] = labels
    gaps, start = np.vstack([gaps, gaps[:1]]), 0  # the last row takes the non-members
    for row, label in enumerate(label_of.tolist()):
        right, start = distances[start : start + n - 1 - row], start + n - 1 - row
        np.minimum(gaps[label, row + 1 :], right, out=gaps[label, row + 1 :])
        np.minimum.at(gaps[:, row], label_of[row + 1 :], right)
        gaps[label, row] = 0
    return gaps[:-1].T
