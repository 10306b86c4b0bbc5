"""The textbooks' similarity measures."""

import math
from numbers import Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.arrays import Numbers, is_sparse
from fuzzyext._input.directions import directions, sparse_directions
from fuzzyext._input.metrics import is_precomputed
from fuzzyext._input.objects import read_objects, read_rows
from fuzzyext._input.options import choice
from fuzzyext._input.scaling import scaled
from fuzzyext._input.sparse import sparse_rows
from fuzzyext._model.formulas import Conversion
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats, MetricFunction, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate
from fuzzyext.distance import fill_distances

Measure = Literal[
    "cosine",
    "correlation",
    "abs-correlation",
    "dot",
    "max-min",
    "arithmetic-min",
    "geometric-min",
    "exponential",
    "linear",
    "exp-distance",
]

MEASURES: tuple[Measure, ...] = get_args(Measure)

# Data are brought to these powers of two, the largest at which no sum can overflow.
_TOP_FOR_SUMS, _TOP_FOR_PRODUCTS = 960, 480
_SPARSE = ("cosine", "dot", "max-min", "arithmetic-min")  # only shared features add to their sums


def similarity(
    X: ArrayLike,
    measure: Measure,
    *,
    scale: Scale | None = None,
    metric: str | MetricFunction | None = None,
    p: float | None = None,
    c: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats:
    """A similarity matrix of the rows of X, for `cluster_relation`. Its diagonal is 1.

    Args:
        X: One object in each row; with metric="precomputed", square or condensed distances.
        measure: "cosine", "correlation", "abs-correlation", "dot" or "exponential"; for
            non-negative data, "max-min", "arithmetic-min" or "geometric-min"; from a distance d,
            "linear" (1 - c·d) or "exp-distance" (exp(-d)). docs/relations.md has each formula.
        scale: Scales each column first: "zscore", "minmax", "range" or "max".
        metric: The distance d, as in `cluster`; by default, Euclidean.
        p: The power of metric="minkowski".
        c: The slope of "linear"; by default, 1 over the largest distance.
    """
    measure = choice("measure", measure, MEASURES)
    from_distances = measure in ("linear", "exp-distance")
    if not from_distances and (metric is not None or p is not None):
        raise ValueError(f"metric and p apply to 'linear' and 'exp-distance', not to {measure!r}")
    if c is not None and measure != "linear":
        raise ValueError(f"c applies to 'linear', not to {measure!r}")
    if c is not None and not (isinstance(c, Real) and 0 < c < math.inf):
        raise ValueError(f"c must be a positive, finite number; got {c!r}")
    with Call(n_jobs, progress) as call:
        if from_distances:
            relation = _distances(X, scale, metric, p, call.stage(0.8))
        else:
            table = read_rows(X, "euclidean", scale, None, call)[0].widened()
            if scale is not None:
                table = table._replace(name=f"X under scale={scale!r}")
            relation = _sums(table, measure, call.stage(0.8))
        if conversion := _conversion(relation, measure, c, call):
            _backend.active.relation.convert(relation, *conversion, relation, call.stage(1.0))
        np.fill_diagonal(relation, 1)
    return relation


def _new_relation(n: int) -> Floats:
    return allocate((n, n), "the similarity matrix", "cluster(X) needs no such matrix")


def _distances(
    X: ArrayLike,
    scale: Scale | None,
    metric: str | MetricFunction | None,
    p: float | None,
    call: Call,
) -> Floats:
    if is_precomputed(metric):
        given = read_objects(X, metric, scale, p, call).table.values
        out = _new_relation(objects_in(given))
        if given.ndim == 1:
            return square_form(given, out)
        out[:] = given
        return out
    table, recipe = read_rows(X, metric, scale, p, call, caller="similarity")
    out = _new_relation(table.values.shape[0])
    assert recipe.metric is not None
    fill_distances([table], recipe.metric, out, call)
    return out


def _sums(table: Numbers, measure: Measure, call: Call) -> Floats:
    """The matrix of a measure's sums over the features."""
    out = _new_relation(table.values.shape[0])
    points = _points(table, measure, call)
    _backend.active.distance.pairwise(points, points, out, call)
    if measure == "geometric-min":  # 0 / 0 is 1 only if both rows are all zeros
        empty = np.flatnonzero(out.diagonal() == 0)
        out[empty[:, None], empty] = 1
    return out


def _points(table: Numbers, measure: Measure, call: Call) -> Points:
    sparse = sparse_rows(table) if is_sparse(table.values) else None
    if sparse is not None and measure not in _SPARSE:
        others = ", ".join(_SPARSE)
        raise ValueError(f"{measure!r} does not take sparse rows: use {others}, or X.toarray()")
    if measure == "exponential":
        return Points(scaled(table, "zscore").values, Fold.GAUSSIANS, Finish.MEAN)
    low, high = table.extremes(call)
    if sparse is not None and measure == "cosine":
        return Points(sparse_directions(table, sparse), Fold.PRODUCTS, Finish.PLAIN)
    if measure in ("cosine", "correlation", "abs-correlation"):
        rows = directions(table, measure != "cosine", call)
        rows = np.abs(rows) if measure == "abs-correlation" else rows
        return Points(rows, Fold.PRODUCTS, Finish.PLAIN)
    exponent = math.frexp(max(-low, high))[1]
    points = Points(table.values if sparse is None else sparse, Fold.PRODUCTS, Finish.PLAIN)
    if measure == "dot":
        return points.magnified(_TOP_FOR_PRODUCTS - exponent)
    if low < 0:
        table.refuse(lambda v: v < 0, f"{measure!r} needs non-negative data; try scale='minmax'")
    points = points.magnified(_TOP_FOR_SUMS - exponent)
    if measure == "geometric-min":
        return Points(np.sqrt(points.dense()), Fold.GEOMETRIC, Finish.PLAIN)
    return points._replace(fold=Fold.MINIMA)


def _conversion(
    matrix: Floats, measure: Measure, c: float | None, call: Call
) -> tuple[Conversion, float] | None:
    """The last step of a measure, if it needs one, with its constant."""
    match measure:
        case "cosine" | "correlation" | "abs-correlation" | "arithmetic-min":
            # Unit rows have a length of 1 up to rounding; this makes equal rows exactly alike.
            return Conversion.DICE, 0
        case "max-min":
            return Conversion.TANIMOTO, 0
        case "exp-distance":
            return Conversion.DECAY, 0
        case "linear" if c is None:
            return Conversion.SHORTFALL, _largest(matrix, call) or 1
        case "linear" if c is not None:
            if c > 1 and math.isinf(float(c) * _largest(matrix, call)):
                raise ValueError(f"c = {c} times the largest distance overflows float64")
            return Conversion.LINEAR, float(c)
        case "dot" if len(matrix) > 1:
            np.fill_diagonal(matrix, 0)
            if (largest := _largest(matrix, call)) <= 0:
                raise ValueError("'dot' is undefined: no two rows of X have a positive product")
            return Conversion.QUOTIENT, largest
    return None


def _largest(matrix: Floats, call: Call) -> float:
    return _backend.active.distance.extremes(matrix, call)[1]
