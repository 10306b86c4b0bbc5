"""The classes that a request means: by α or by count, with or without the small ones."""

import math
import warnings
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from fuzzyext._input.options import whole_number
from fuzzyext._model.types import Integers
from fuzzyext.hierarchy._cores import core_labels
from fuzzyext.hierarchy._joins import Joins

MinSize = int | Literal["auto"]


class Cut(NamedTuple):
    labels: Integers
    level: int | None  # None if each class has its own


def least_size(min_size: object, n: int) -> int:
    """The size that `min_size` stands for where no count of classes is given."""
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
        raise ValueError(
            "alpha must be a number from 0 to 1, or below 0 for a relation with negative values; "
            f"got {alpha!r}{hint}"
        )


def _cut_at(joins: Joins, level: int, min_size: int) -> Cut:
    labels = joins.labels(level)
    if min_size > 1:
        large = np.bincount(labels) >= min_size
        labels = np.where(large, large.cumsum() - 1, -1)[labels]
    return Cut(labels, level)


def find_cut(joins: Joins, alpha: float | None, n_clusters: int | None, min_size: MinSize) -> Cut:
    check_request(joins.n, alpha, n_clusters, min_size)
    size = least_size(min_size, joins.n)
    if alpha is not None:
        return _cut_at(joins, int(joins.levels.searchsorted(float(alpha))), size)
    if n_clusters is None:
        raise ValueError("give alpha or n_clusters; suggest() offers an alpha")
    wanted = f"{n_clusters} classes"
    if min_size == "auto":
        cut = Cut(core_labels(joins, int(n_clusters)), None)
    else:
        counts = joins.large_counts(size)
        cut = _cut_at(joins, int((counts >= min(n_clusters, counts.max())).argmax()), size)
        wanted += f" of {size} or more objects" * (size > 1)
    if (found := cut.labels.max() + 1) != n_clusters:
        cause = "tied splits share a level" if found > n_clusters else "no level has more"
        warnings.warn(f"asked for {wanted} but got {found}: {cause}", stacklevel=3)
    return cut
