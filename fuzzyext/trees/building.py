"""Johnson's procedure, with SciPy's interface."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.metrics import Metric, is_precomputed
from fuzzyext._input.objects import Objects, read_objects, read_rows
from fuzzyext._input.options import choice
from fuzzyext._input.trees import is_flat, unlabelled
from fuzzyext._model.dendrogram import LARGEST_EXPONENT, Rule, class_matrix
from fuzzyext._model.points import Finish, Points
from fuzzyext._model.shapes import fill_condensed, objects_in
from fuzzyext._model.types import Floats, Measure, MetricFunction
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.trees.measured import ClassDistance, MeasuredClasses
from fuzzyext.trees.ordering import optimally_ordered
from fuzzyext.trees.weighted import weighted_tree

LinkageMethod = Literal["single", "complete", "average", "weighted", "centroid", "median", "ward"]

RULES = {rule.name.lower(): rule for rule in Rule}
_TINY = 2.0**-400  # the differences of larger numbers have squares that are still normal
_BEFORE_ORDERING = 0.1  # of the progress: the tree takes n² steps, and its ordering n³


def linkage(
    y: ArrayLike,
    method: LinkageMethod | ClassDistance = "single",
    metric: str | MetricFunction | None = None,
    optimal_ordering: bool = False,
    *,
    p: float | None = None,
    sample_weight: ArrayLike | None = None,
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
        optimal_ordering: Flips the branches so that neighbouring leaves are as close as can be.
        p: The power of metric="minkowski".
        sample_weight: For each object, the number of copies that it stands for, whole or not. An
            object of weight 0 joins the nearest one that has a weight, at height 0.
        n_jobs: The number of threads; by default, the cores that the process may use.
        progress: True for a bar on standard error, or a function given the share that is done.

    Returns:
        One row for each merge: its two nodes, its height and its number of leaves. Row r makes
        node n + r.
    """
    with Call(n_jobs, progress) as call:
        first = (
            Call(call.threads, call.stage(_BEFORE_ORDERING).report) if optimal_ordering else call
        )
        source: Points | Floats
        if callable(method):
            if sample_weight is not None:
                raise ValueError("sample_weight needs a named method: a function is given rows")
            tree, source = _by_function(y, method, metric, p, first)
        else:
            rule = RULES[choice("method", method, RULES)]
            if is_flat(y):
                y, metric = unlabelled(y), _of_condensed(metric)
            objects = read_objects(
                y, metric, None, p, first, name="y", caller="linkage", symmetric=True
            )
            tree, source = tree_of(objects, rule, sample_weight, first)
        if optimal_ordering and len(tree):
            return optimally_ordered(tree, _stored(source, call), call.stage(1))
        return tree


def _is_default(metric: object) -> bool:
    """SciPy's default is spelled out by programs that only pass it on."""
    return metric is None or (isinstance(metric, str) and metric.lower() == "euclidean")


def _of_condensed(metric: object) -> str:
    if not (_is_default(metric) or is_precomputed(metric)):
        fault = " applies to observations, but y is flat, so it holds condensed distances"
        raise InputError(Argument("metric", metric), fault)
    return "precomputed"


def tree_of(
    objects: Objects, rule: Rule, sample_weight: Any, call: Call
) -> tuple[Floats, Points | Floats]:
    """The linkage matrix in the user's units, and the points or distances that it was made from."""
    metric, source = objects.recipe.metric, objects.source
    if rule.uses_centres and metric is not None:
        name = metric.name if isinstance(metric, Metric) else metric
        if name != "euclidean":
            fault = f" needs the Euclidean metric; got {name!r}"
            raise InputError(Argument("method", rule.name.lower()), fault)
    weights = objects.weights(sample_weight)
    if callable(source):
        source = _measured(source, objects.size, call.stage(0.9))
        call.stage(1)
    if weights is None:
        tree = _tree(source, rule, None, call)
    else:
        tree = weighted_tree(source, rule, weights, _tree, call)
    objects.in_user_units(tree[:, 2])
    if len(tree) and tree.item(-1, 2) == math.inf:
        raise ValueError("some heights overflow float64: rescale the distances")
    return tree, source


def _tree(source: Points | Floats, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    """In the units of the source."""
    build = _backend.active.trees
    if (len(source.rows) if isinstance(source, Points) else objects_in(source)) == 1:
        return np.empty((0, 4))
    if not isinstance(source, Points):
        return build.of_distances(source, rule, weights, call)
    tree = build.of_points(source, rule, weights, call)
    if _may_have_underflowed(tree, source):
        shift = LARGEST_EXPONENT - math.frexp(np.abs(source.doubles()).max())[1]
        tree = build.of_points(source.magnified(shift), rule, weights, call)
        with np.errstate(under="ignore"):
            tree[:, 2] = np.ldexp(tree[:, 2], -shift)
    return tree


def _may_have_underflowed(tree: Floats, points: Points) -> bool:
    """Whether some rows are so close, beside the rest, that their squared distance is lost."""
    if tree.item(0, 2) > _TINY or points.finish != Finish.ROOT:
        return False
    rows = points.doubles()
    return bool(((rows > -_TINY) & (rows < _TINY) & (rows != 0)).any())


def _measured(measure: Measure, n: int, call: Call) -> Floats:
    return fill_condensed(measure, n, class_matrix(n * (n - 1) // 2), call)


def _stored(source: Points | Floats, call: Call) -> Floats:
    if not isinstance(source, Points):
        return source
    n = len(source.rows)
    distances = class_matrix(n * (n - 1) // 2)
    _backend.active.distance.condensed(source, distances, call)
    return distances


def _by_function(
    y: ArrayLike, function: ClassDistance, metric: object, p: float | None, call: Call
) -> tuple[Floats, Floats]:
    """The linkage matrix, and the distances between single objects."""
    if is_precomputed(metric) or is_flat(y):
        raise ValueError("a function as method is given rows, so y must be observations")
    if p is not None or not _is_default(metric):
        raise ValueError("a function as method measures the rows itself, without a metric")
    table, _ = read_rows(
        y, None if metric is None else "euclidean", None, None, call, "y", "linkage"
    )
    table.extremes()
    n = table.values.shape[0]
    if n == 1:
        return np.empty((0, 4)), np.empty(0)
    classes = MeasuredClasses(table, function)
    distances = _measured(lambda i, others: classes.measure(i, others.tolist()), n, call.stage(0.5))
    return _backend.active.trees.of_function(distances, classes.join, call.stage(1)), distances
