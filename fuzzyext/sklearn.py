"""The classes of `partition`, or a cut of a hierarchy, as a scikit-learn estimator."""

from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext._input import frames
from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.errors import InputError
from fuzzyext._input.matrices import check_distances, observations
from fuzzyext._input.metrics import is_precomputed, takes_sparse
from fuzzyext._input.objects import read_objects
from fuzzyext._input.options import choice
from fuzzyext._model.types import Decimals, Floats, Indices, Integers, Method, MetricFunction, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.extras import needs_extra
from fuzzyext.clustering import METHODS, cluster, paper_hierarchy
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._cuts import MinSize, check_request
from fuzzyext.hierarchy._levels import check_decimals
from fuzzyext.partitioning import Partition, partition
from fuzzyext.partitioning._reference import Reference, attach_small
from fuzzyext.partitioning._sources import subset
from fuzzyext.trees.building import LinkageMethod

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.utils import Tags
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.validation import (
        check_array,
        check_is_fitted,
        validate_data,
    )

__all__ = ["FuzzyEquivalenceClustering"]


class _Level(NamedTuple):
    """A fitted cut, which answers as a `Partition` does."""

    hierarchy: Hierarchy
    labels: Integers
    reference: Reference
    voters: Indices

    def predict(self, Y: ArrayLike, *, n_jobs: int | None, progress: Progress) -> Integers:
        with Call(n_jobs, progress) as call:
            new = self.reference.recipe.read(Y, call, "X")
            return self.labels[self.reference.nearest(new, self.voters, 1, call)[0][:, 0]]


class FuzzyEquivalenceClustering(ClusterMixin, BaseEstimator):
    """The classes of `fuzzyext.partition`.

    With `alpha`, a `method`, or a number as `min_size`, it is instead one cut of the hierarchy
    that `fuzzyext.cluster` builds.

    Args:
        n_clusters: The number of classes. By default it is found.
        alpha: The level to cut at. A cut with neither this nor `n_clusters` is at `suggest()`.
        min_size: The least size of a class of a cut, as in `Hierarchy.cut`.
        small: Strays, or the objects of a cut's smaller classes, get -1 ("noise") or the nearest
            class ("nearest"). By default a partition labels all objects, and a cut leaves noise.
        metric, method, scale, decimals, p, n_jobs, progress: As in `fuzzyext.cluster`.
            Precomputed distances are square.

    Attributes:
        labels_: The class of each object, numbered from 0 in order of first appearance.
        n_clusters_: The number of classes.
        hierarchy_, levels_: The `Hierarchy` that the classes come from, and its levels.
        partition_, strength_, representatives_: The `Partition` and its degrees; a cut has none.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        alpha: float | None = None,
        min_size: MinSize | None = None,
        small: Literal["noise", "nearest"] | None = None,
        metric: str | MetricFunction | None = None,
        method: Method | LinkageMethod | None = None,
        scale: Scale | None = None,
        decimals: Decimals = "auto",
        p: float | None = None,
        n_jobs: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.min_size = min_size
        self.small = small
        self.metric = metric
        self.method = method
        self.scale = scale
        self.decimals = decimals
        self.p = p
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Clusters the rows of X. `y` is ignored. A whole weight equals that many copies."""
        small = self.small and choice("small", self.small, ("noise", "nearest"))
        X = self._conventional(X, self.metric)
        shared: dict[str, Any] = {
            name: getattr(self, name) for name in ("metric", "scale", "p", "n_jobs", "progress")
        }
        fitted: Partition | _Level
        if self._wants_partition():
            noise = small == "noise"
            fitted = partition(
                X, self.n_clusters, noise=noise, sample_weight=sample_weight, **shared
            )
        else:
            fitted = self._cut(X, sample_weight, small == "nearest", shared)
        validate_data(self, X, skip_check_array=True)
        self._fitted, self._fitted_metric = fitted, self.metric
        self.labels_ = fitted.labels.copy()
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _wants_partition(self) -> bool:
        is_automatic = self.min_size is None or (
            isinstance(self.min_size, str) and self.min_size == "auto"
        )
        return is_automatic and self.alpha is None and self.method is None

    def _cut(self, X: Any, sample_weight: Any, attach: bool, shared: dict[str, Any]) -> _Level:
        call, min_size = Call(self.n_jobs), 1 if self.min_size is None else self.min_size
        objects = read_objects(X, self.metric, self.scale, self.p, call)
        check_request(objects.size, self.alpha, self.n_clusters, min_size)
        weights, method = objects.weights(sample_weight), self.method or "mutual"
        everyone = voters = np.arange(objects.size, dtype=np.int32)
        if weights is not None:
            voters = everyone[weights > 0]
            if min_size != 1:
                raise ValueError("a cut's min_size counts rows, so it takes no sample_weight")
        if method in METHODS:  # copies of a row change no level
            decimals = check_decimals(self.decimals)
            with Call(self.n_jobs, self.progress) as shown:
                hierarchy = paper_hierarchy(subset(objects, voters), method, decimals, shown)
        else:
            hierarchy = cluster(
                X, method=method, decimals=self.decimals, sample_weight=weights, **shared
            )
        alpha = self.alpha
        if alpha is None and self.n_clusters is None:
            alpha = hierarchy.suggest(min_size=min_size)
        labels = np.full(objects.size, -1)
        in_tree = everyone if hierarchy.n_objects == objects.size else voters
        labels[in_tree] = hierarchy.cut(alpha, n_clusters=self.n_clusters, min_size=min_size)
        if attach or len(in_tree) < objects.size:
            labels = attach_small(labels, objects, call)
        return _Level(hierarchy, labels, Reference.of(objects, X), voters)

    @property
    def hierarchy_(self) -> Hierarchy:
        check_is_fitted(self)
        return self._fitted.hierarchy

    @property
    def levels_(self) -> Floats:
        return self.hierarchy_.levels

    @property
    def partition_(self) -> Partition:
        check_is_fitted(self)
        if not isinstance(self._fitted, Partition):
            raise AttributeError("a cut has no degrees: leave out alpha, method and min_size")
        return self._fitted

    @property
    def strength_(self) -> Floats:
        return self.partition_.strength

    @property
    def representatives_(self) -> Integers:
        return self.partition_.representatives

    def predict(self, X: ArrayLike) -> Integers:
        """The class of each row: as in `Partition.predict`, or for a cut, of the nearest object.

        With metric="precomputed", X holds the distances to the fitted objects.
        """
        X = self._new_rows(X)
        return self._fitted.predict(X, n_jobs=self.n_jobs, progress=self.progress)

    def _has_degrees(self) -> bool:
        fitted = getattr(self, "_fitted", None)
        return self._wants_partition() if fitted is None else isinstance(fitted, Partition)

    @available_if(_has_degrees)  # type: ignore[untyped-decorator]
    def memberships(self, X: ArrayLike | None = None) -> Floats:
        """The degree of each fitted object, or of each row of X, in each class."""
        check_is_fitted(self)
        X = None if X is None else self._new_rows(X)
        return self.partition_.memberships(X, n_jobs=self.n_jobs, progress=self.progress)

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        X = self._conventional(X, self._fitted_metric)
        validate_data(self, X, skip_check_array=True, reset=False)
        return X

    def _conventional(self, X: Any, metric: object) -> Any:
        """Plain arrays get scikit-learn's usual errors; ours name a row and a column."""
        if frames.is_series(X):
            return X.to_frame()
        if is_sparse(X) and is_precomputed(metric):
            return X  # for our own error, which says what to do
        if (type(X) is np.ndarray or is_sparse(X)) and not _is_gower(metric):
            is_oblong = is_precomputed(metric) and X.shape[:1] != X.shape[1:]
            options = {"accept_sparse": True, "ensure_all_finite": is_oblong}
            checked = check_array(X, estimator=self, input_name="X", **options)
            if is_precomputed(metric) and checked.dtype.kind in "if" and checked.min() < 0:
                _refuse_negative(checked)
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        metric = self.metric
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed(metric)
        tags.input_tags.sparse = takes_sparse(metric) and not self.scale
        tags.input_tags.allow_nan = tags.input_tags.string = _is_gower(metric)
        return tags


def _refuse_negative(distances: Floats) -> None:
    """Unless they are rounding noise. The error opens with the words that scikit-learn expects."""
    try:
        check_distances(observations(distances), Call())
    except InputError as error:
        raise InputError("Negative values in data: ", *error.parts) from None


def _is_gower(metric: object) -> bool:
    return isinstance(metric, str) and metric.lower() == "gower"
