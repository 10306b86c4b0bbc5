"""Johnson's procedure, with SciPy's interface."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input import matrices
from fuzzyext._input.arrays import Numbers
from fuzzyext._input.metrics import is_precomputed, measurer, named_metric, prepare, restore_units
from fuzzyext._input.options import choice
from fuzzyext._input.trees import is_flat, symmetric_distances
from fuzzyext._model.dendrogram import LARGEST_EXPONENT, Rule, class_matrix
from fuzzyext._model.points import Finish, Points
from fuzzyext._model.shapes import condensed_form, fill_condensed, objects_in
from fuzzyext._model.types import Floats, Indices, MetricFunction
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.trees.measured import ClassDistance, MeasuredClasses

LinkageMethod = Literal["single", "complete", "average", "weighted", "centroid", "median", "ward"]

_RULES = {rule.name.lower(): rule for rule in Rule}
_TINY_EXPONENT = -400  # the differences of larger numbers have squares that are still normal


def linkage(
    y: ArrayLike,
    method: LinkageMethod | ClassDistance = "single",
    metric: str | MetricFunction | None = None,
    optimal_ordering: bool = False,
    *,
    p: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats:
    """The tree made by merging the two closest classes until one is left, as SciPy's matrix.

    Args:
        y: One object in each row; or condensed distances; or square ones, with
            metric="precomputed".
        method: "single", "complete", "average", "weighted", "centroid", "median" or "ward"; or a
            function of two classes, each an array of rows, that gives their distance.
        metric: As in `cluster`. Centroid, median and ward need Euclidean distances.
        optimal_ordering: Has SciPy flip the branches so that neighbouring leaves are close.
        p: The power of metric="minkowski".
        n_jobs: The number of threads; by default, the cores that the process may use.
        progress: True for a bar on standard error, or a function given the share that is done.

    Returns:
        One row for each merge: its two nodes, its height and its size. Row r makes node n + r.
    """
    rule = method if callable(method) else _RULES[choice("method", method, _RULES)]
    with Call(n_jobs, progress) as call:
        if is_precomputed(metric) or is_flat(y):
            if not isinstance(rule, Rule):
                raise ValueError("a function as method is given rows, so y must be observations")
            distances = symmetric_distances(y, "y", call)
            return _of_distances(distances, rule, optimal_ordering, call)
        table = matrices.observations(y, "y")
        if metric is None:
            matrices.refuse_square_look_alike(table, call, "linkage(D, metric='precomputed')")
        if not isinstance(rule, Rule):
            if p is not None or metric not in (None, "euclidean"):
                raise ValueError("a function as method measures the rows itself, without a metric")
            return _by_function(table, rule, optimal_ordering, call)
        named = None if callable(metric) else named_metric(metric, p)
        if rule.uses_centres and (named is None or named.name != "euclidean"):
            raise ValueError(f"method={method!r} needs the Euclidean metric; got {metric!r}")
        if named is None:
            assert callable(metric)
            distances = _measured(measurer(metric, table), len(table.values), call.stage(0.9))
            return _of_distances(distances, rule, optimal_ordering, call.stage(1))
        return _of_points(prepare(named, call, table)[0], rule, optimal_ordering, call)


def _may_have_underflowed(matrix: Floats, points: Points) -> bool:
    """Whether some rows are so close, beside the rest, that their squared distance is lost."""
    if points.finish != Finish.ROOT or matrix[0, 2] > 2.0**_TINY_EXPONENT:
        return False
    return bool(np.frexp(points.rows)[1].min() < _TINY_EXPONENT)


def _magnified(points: Points) -> Points:
    shift = LARGEST_EXPONENT - math.frexp(np.abs(points.rows).max())[1]
    return points._replace(rows=np.ldexp(points.rows, shift), exponent=points.exponent - shift)


def _measured(measure: Callable[[int, Indices], Floats], n: int, call: Call) -> Floats:
    return fill_condensed(measure, n, class_matrix(n * (n - 1) // 2), call)


def _of_points(points: Points, rule: Rule, ordered: bool, call: Call) -> Floats:
    n = len(points.rows)
    if n == 1:
        return np.empty((0, 4))
    tree = _backend.active.trees.of_points(points, rule, call)
    if _may_have_underflowed(tree, points):
        points = _magnified(points)
        tree = _backend.active.trees.of_points(points, rule, call)
    if ordered:
        distances = class_matrix(n * (n - 1) // 2)
        _backend.active.distance.condensed(points, distances, call)
        tree = _ordered(tree, distances)
    restore_units(tree[:, 2], points)
    return tree


def _of_distances(distances: Floats, rule: Rule, ordered: bool, call: Call) -> Floats:
    if objects_in(distances) == 1:
        return np.empty((0, 4))
    tree = _backend.active.trees.of_distances(distances, rule, call)
    if tree[-1, 2] == math.inf:
        raise ValueError("some heights overflow float64: rescale the distances")
    return _ordered(tree, distances) if ordered else tree


def _by_function(table: Numbers, function: ClassDistance, ordered: bool, call: Call) -> Floats:
    table.extremes()
    n = len(table.values)
    if n == 1:
        return np.empty((0, 4))
    classes = MeasuredClasses(table, function)
    distances = _measured(lambda i, others: classes.measure(i, others.tolist()), n, call.stage(0.5))
    tree = _backend.active.trees.of_function(distances, classes.join, call.stage(1))
    return _ordered(tree, distances) if ordered else tree


def _ordered(tree: Floats, distances: Floats) -> Floats:
    try:
        hierarchy = import_module("scipy.cluster.hierarchy")
    except ImportError as error:
        raise ImportError("optimal_ordering=True needs SciPy: pip install scipy") from error
    if distances.ndim == 2:
        distances = condensed_form(distances)
    in_range = np.ldexp(distances, -math.frexp(distances.max())[1])  # SciPy sums them as float32
    return hierarchy.optimal_leaf_ordering(tree, in_range)
