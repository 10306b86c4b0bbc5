"""The classes at one distance, without the hierarchy of all the others."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.objects import read_objects
from fuzzyext._input.options import checked_distance
from fuzzyext._input.sparse import narrowed
from fuzzyext._model.points import Finish, Points
from fuzzyext._model.types import Integers, MetricFunction, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.distance import UNDERFLOW, has_tiny_values


def group_within(
    X: ArrayLike,
    distance: float,
    *,
    metric: str | MetricFunction | None = None,
    scale: Scale | None = None,
    p: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Integers:
    """The exact classes of objects that a chain of steps of `distance` or less joins.

    Labels count from 0, in order of first appearance. They are those of
    `cluster(X, method="global").cut(distance=distance)`, found sooner and in linear memory.

    Args:
        X: One object in each row; with metric="precomputed", square or condensed distances.
        distance: The longest step, as `pairwise_distances` reports it; under `scale`, between the
            scaled rows.
        metric, scale, p, n_jobs, progress: As in `cluster`.
    """
    distance = checked_distance(distance)
    with Call(n_jobs, progress) as call:
        objects = read_objects(X, metric, scale, p, call, caller="group_within")
        points = objects.source
        if isinstance(points, Points) and squares_may_vanish(points, distance):
            labels = _backend.active.groups.of_points(points, blurred_distance(points), call)
            return _refined(labels, objects.table.values, distance, call)
        return objects.given_to(_backend.active.groups, distance, call)


def blurred_distance(points: Points) -> float:
    """Below this, a Euclidean distance from the back end may have lost its squares to underflow."""
    return math.ldexp(UNDERFLOW, points.exponent) if points.finish == Finish.ROOT else 0


def squares_may_vanish(points: Points, distance: float) -> bool:
    """`pairwise_distances` measures such pairs again, and so must an exact grouping."""
    return distance < blurred_distance(points) and has_tiny_values(points)


def _refined(labels: Integers, rows: Any, distance: float, call: Call) -> Integers:
    """Groups each class again in units of its own, where its tiny squares no longer vanish."""
    order = labels.argsort(kind="stable")
    firsts = np.empty_like(labels)  # of each row's class
    for members in np.split(order, np.bincount(labels).cumsum()[:-1]):
        part, firsts[members] = rows[members], members[0]
        if is_sparse(part):
            (part,) = narrowed(part)
        if (part != part[0]).any():
            finer = group_within(part, distance, metric="euclidean", n_jobs=call.threads)
            firsts[members] = members[np.unique(finer, return_index=True)[1][finer]]
    return np.unique(firsts, return_inverse=True)[1]
