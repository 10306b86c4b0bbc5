"""The classes that a request means: by α, distance or count, with or without the small ones."""

import math
import warnings
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.options import checked_distance, whole_number
from fuzzyext._model.types import Integers
from fuzzyext.hierarchy._distances import DistanceJoins
from fuzzyext.hierarchy._joins import Joins

MinSize = int | Literal["auto"]


class Cut(NamedTuple):
    joins: Joins  # the tree that was cut
    labels: Integers
    level: int | None = None  # None if the classes are not those of one level


def least_size(min_size: object, n: int) -> int:
    if isinstance(min_size, str) and min_size == "auto":
        return math.isqrt(n)
    return whole_number("min_size", min_size, 1, n)


def check_request(n: int, alpha: object, n_clusters: object, min_size: object) -> None:
    """Refuses a cut that no hierarchy of n objects has."""
    least_size(min_size, n)
    if alpha is not None and n_clusters is not None:
        raise ValueError("give alpha or n_clusters, not both")
    if n_clusters is not None:
        whole_number("n_clusters", n_clusters, 1, n)
    if alpha is not None and not (isinstance(alpha, Real) and -math.inf < float(alpha) <= 1):
        hint = "; a count of classes is given as n_clusters" if isinstance(alpha, int) else ""
        raise InputError(
            Argument("alpha"),
            " must be a number from 0 to 1, or below 0 for a relation with negative values; "
            f"got {alpha!r}{hint}",
        )


def cut_at(joins: Joins, level: int, min_size: int) -> Cut:
    labels = joins.labels(level)
    if min_size > 1:
        large = np.bincount(labels) >= min_size
        labels = np.where(large, large.cumsum() - 1, -1)[labels]
    return Cut(joins, labels, level)


def require_distances(exact: DistanceJoins | None) -> DistanceJoins:
    if exact is None:
        raise ValueError(
            "the levels of this hierarchy are not distances: make it with method='global' or "
            "a linkage, or call group_within(X, distance)"
        )
    return exact


def find_cut(
    joins: Joins,
    exact: DistanceJoins | None,
    alpha: float | None,
    n_clusters: int | None,
    distance: float | None,
    min_size: MinSize,
) -> Cut:
    """`exact` is the same hierarchy by distance, if it has distances."""
    check_request(joins.n, alpha, n_clusters, min_size)
    size = least_size(min_size, joins.n)
    if distance is not None:
        if alpha is not None or n_clusters is not None:
            raise ValueError("give only one of alpha, n_clusters and distance")
        exact = require_distances(exact)
        return cut_at(exact, int(exact.levels.searchsorted(-checked_distance(distance))), size)
    if alpha is not None:
        return cut_at(joins, int(joins.levels.searchsorted(float(alpha))), size)
    if n_clusters is None:
        raise ValueError("give alpha or n_clusters, or a distance; suggest() offers an alpha")
    if exact and exact.stepwise:
        joins = exact
    counts = joins.large_counts(size)
    cut = cut_at(joins, int((counts >= min(n_clusters, counts.max())).argmax()), size)
    wanted = f"{n_clusters} classes" + f" of {size} or more objects" * (size > 1)
    if (found := cut.labels.max() + 1) != n_clusters:
        cause = "tied splits share a level" if found > n_clusters else "no level has more"
        warnings.warn(f"asked for {wanted} but got {found}: {cause}", stacklevel=3)
    return cut
