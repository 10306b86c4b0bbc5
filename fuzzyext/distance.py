"""The paper's first step: the matrix of distances."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input import gower
from fuzzyext._input.arrays import Numbers, is_sparse, writable
from fuzzyext._input.matrices import observations, require_same_columns
from fuzzyext._input.metrics import GOWER, Metric, chosen_metric, measurer, prepare, restore_units
from fuzzyext._input.plain import plain_points
from fuzzyext._input.sparse import narrowed
from fuzzyext._model.points import Finish, Points
from fuzzyext._model.types import Floats, Integers, MetricFunction
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate

UNDERFLOW = 1e-130  # a difference of larger numbers has a square that is still normal
_UNDERFLOW_EXPONENT = math.log2(UNDERFLOW)


def pairwise_distances(
    X: ArrayLike,
    Y: ArrayLike | None = None,
    *,
    metric: str | MetricFunction = "euclidean",
    p: float | None = None,
    out: Floats | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats:
    """The distance from each row of X to each row of Y, or of X itself.

    `metric` is euclidean, sqeuclidean, cityblock, chebyshev, minkowski (with power `p`), cosine,
    correlation, hamming, jaccard (or tanimoto), dice, braycurtis, canberra, greatcircle (km, from
    degrees), haversine (radians), gower (for mixed tables with gaps), or a function of two rows.
    Without Y the result is exactly symmetric with a zero diagonal. `out` is a C-contiguous float64
    array to fill.
    """
    chosen = chosen_metric(metric, p)
    if out is None and (distances := _of_plain_arrays(X, Y, chosen, n_jobs, progress)) is not None:
        return distances
    tables = _tables(X, Y, chosen)
    left, right = tables[0].values, tables[-1].values
    shape = (left.shape[0], right.shape[0])
    if out is None:
        result = allocate(shape, "the distance matrix", "cluster(X) needs no such matrix")
    else:
        result = writable("out", out, shape, np.float64)
        arrays = [data for data in (X, Y, left, right) if isinstance(data, np.ndarray)]
        if any(np.may_share_memory(result, array) for array in arrays):
            raise ValueError("out must not share memory with X or Y")
    with Call(n_jobs, progress) as call:
        fill_distances(tables, chosen, result, call)
    return result if out is None else out


def _of_plain_arrays(
    X: ArrayLike, Y: ArrayLike | None, metric: object, n_jobs: int | None, progress: Progress
) -> Floats | None:
    """The shortcut for small calls; None if it does not apply."""
    left = plain_points(X, metric)
    right = left if Y is None or left is None else plain_points(Y, metric)
    if left is None or right is None or left.rows.shape[1] != right.rows.shape[1]:
        return None
    distances = np.empty((len(left.rows), len(right.rows)))
    with Call(n_jobs, progress) as call:
        _backend.active.distance.pairwise(left, right, distances, call)
    return distances


def _tables(X: ArrayLike, Y: ArrayLike | None, metric: Metric | MetricFunction) -> list[Numbers]:
    if metric == GOWER:
        return gower.read_together(X, Y)
    if Y is None:
        return [observations(X, compact=True)]
    tables = [observations(X, compact=True), observations(Y, "Y", compact=True)]
    require_same_columns(*tables)
    return tables


def fill_distances(
    tables: list[Numbers], metric: Metric | MetricFunction, out: Floats, call: Call
) -> None:
    """Fills `out` with the distances within one table, or between two."""
    if not isinstance(metric, Metric):
        _fill_by_function(metric, tables, out, call)
        return
    points = prepare(metric, call, *tables)
    _backend.active.distance.pairwise(points[0], points[-1], out, call)
    lost = _underflowed(out, points)
    restore_units(out, points[0])
    for i, columns in lost:
        out[i, columns] = _lengths(_differences(tables, i, columns))


def _fill_by_function(
    function: MetricFunction, tables: list[Numbers], out: Floats, call: Call
) -> None:
    measure = measurer(function, *tables)
    columns = np.arange(out.shape[1], dtype=np.int32)
    for i in range(len(out)):
        if len(tables) == 2:
            out[i] = measure(i, columns)
        else:
            out[i, i] = 0
            out[i, :i] = out[:i, i] = measure(i, columns[:i])
        call.report(i / len(out))


def has_tiny_values(points: Points) -> bool:
    if points.exponent:
        return True
    exponents = np.frexp(points.doubles())[1]
    return exponents.size > 0 and exponents.item(exponents.argmin()) < _UNDERFLOW_EXPONENT


def _underflowed(distances: Floats, points: list[Points]) -> list[tuple[int, Integers]]:
    """The pairs so close, beside the rest of the data, that their squares may have vanished."""
    if points[0].finish != Finish.ROOT or not any(map(has_tiny_values, points)):
        return []
    return [(i, np.flatnonzero(row < UNDERFLOW)) for i, row in enumerate(distances)]


def _differences(tables: list[Numbers], i: int, columns: Integers) -> Floats:
    """From a row of the first table to some of the last, less features that all of them lack."""
    row, others = tables[0].values[[i]], tables[-1].values[columns]
    if is_sparse(row) or is_sparse(others):
        row, others = narrowed(row, others)
    return np.subtract(others, row, dtype=np.float64)


def _lengths(differences: Floats) -> Floats:
    """Euclidean lengths, each row in its own units."""
    exponents = np.frexp(np.abs(differences).max(axis=1))[1]
    squares = np.ldexp(differences, -exponents[:, None]) ** 2
    return np.ldexp(np.sqrt(np.add.accumulate(squares, axis=1)[:, -1]), exponents)
