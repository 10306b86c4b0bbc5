"""Clustering by fuzzy equivalence as a scikit-learn estimator."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.matrices import check_distances, observations
from fuzzyext._input.metrics import is_precomputed
from fuzzyext._input.options import choice
from fuzzyext._input.scaling import column_map
from fuzzyext._model.types import Decimals, Integers, Method, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.extras import needs_extra
from fuzzyext.clustering import cluster
from fuzzyext.hierarchy._cuts import MinSize, check_request
from fuzzyext.hierarchy._nearest import AnyMetric, attach_small, nearest_rows

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClusterMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data

__all__ = ["FuzzyEquivalenceClustering"]


class FuzzyEquivalenceClustering(ClusterMixin, BaseEstimator):
    """One cut of the hierarchy that `fuzzyext.cluster` builds.

    Args:
        n_clusters: The number of classes, as in `Hierarchy.cut`.
        alpha: The level to cut at. With neither this nor `n_clusters`, `suggest()` chooses.
        min_size: The least size of a class, or "auto", as in `Hierarchy.cut`.
        small: The objects of smaller classes get -1 ("noise"), or the class of the nearest
            object that has one ("nearest").
        metric, method, scale, decimals, p, n_jobs, progress: As in `fuzzyext.cluster`.
            Precomputed distances are square.

    Attributes:
        labels_: The class of each object, numbered from 0 in order of first appearance.
        n_clusters_: The number of classes.
        hierarchy_: The whole `Hierarchy`, for other cuts and for pictures.
        levels_: Its levels.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        alpha: float | None = None,
        min_size: MinSize = 1,
        small: Literal["noise", "nearest"] = "noise",
        metric: AnyMetric = None,
        method: Method = "mutual",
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

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Clusters the rows of X. `y` is ignored."""
        small = choice("small", self.small, ("noise", "nearest"))
        self._check_conventions(X)
        table = observations(X)
        check_request(len(table.values), self.alpha, self.n_clusters, self.min_size)
        hierarchy = cluster(
            X,
            metric=self.metric,
            method=self.method,
            scale=self.scale,
            decimals=self.decimals,
            p=self.p,
            n_jobs=self.n_jobs,
            progress=self.progress,
        )
        alpha = self.alpha
        if alpha is None and self.n_clusters is None:
            alpha = hierarchy.suggest(min_size=self.min_size)
        labels = hierarchy.cut(alpha, n_clusters=self.n_clusters, min_size=self.min_size)

        scaling = None if self.scale is None else column_map(table.values, self.scale)
        rows = scaling(table.values) if scaling else table.values
        if small == "nearest":
            labels = attach_small(labels, rows, self.metric, self.p, Call(self.n_jobs))

        validate_data(self, X, skip_check_array=True)
        self.hierarchy_, self.levels_ = hierarchy, hierarchy.levels
        self.labels_, self.n_clusters_ = labels, int(labels.max()) + 1
        self._scaling = scaling
        # A copy, since the caller may go on to change X.
        self._rows = None if is_precomputed(self.metric) else rows.copy()
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """The label of the fitted object that is nearest to each row of X.

        With metric="precomputed", X holds the distances to the fitted objects.
        """
        check_is_fitted(self)
        self._check_conventions(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        table = observations(X)
        if self._rows is None:
            check_distances(table, Call(self.n_jobs))
            return self.labels_[table.values.argmin(axis=1)]
        if self._scaling:
            table.extremes()
            table = table._replace(values=self._scaling(table.values))
        with Call(self.n_jobs, self.progress) as call:
            found = nearest_rows(table, observations(self._rows), self.metric, self.p, call)
        return self.labels_[found]

    def _check_conventions(self, X: Any) -> None:
        """Plain arrays get scikit-learn's usual errors; ours name a row and a column."""
        if type(X) is np.ndarray or is_sparse(X):
            check_array(X, ensure_all_finite=False, estimator=self, input_name="X")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.metric)
        return tags
