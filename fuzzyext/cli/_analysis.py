"""From a table to its hierarchy and its classes, by the library's own calls."""

import sys
from argparse import Namespace
from functools import cached_property
from typing import Any

from fuzzyext._input.matrices import observations
from fuzzyext._input.scaling import scaled
from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call
from fuzzyext.cli._messages import note
from fuzzyext.clustering import cluster, cluster_relation
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._cuts import check_request
from fuzzyext.hierarchy._levels import check_decimals
from fuzzyext.hierarchy._nearest import attach_small
from fuzzyext.hierarchy._summary import level_text
from fuzzyext.relation import similarity
from fuzzyext.trees import cut_tree, linkage

_LONG_RUN = 1e9  # objects times numbers; less is done before a bar could be read
_NOT_FOR = {
    "observations": (),
    "distances": ("metric", "p", "scale"),
    "relation": ("metric", "p", "scale", "similarity", "linkage"),
}


def _check_options(kind: str, options: Namespace) -> None:
    """An option that would have no effect is a mistake."""
    for name in _NOT_FOR[kind]:
        if getattr(options, name) is not None:
            raise ValueError(f"--{name} does not apply to a table read --as {kind}")
    if options.suggest == "f" and kind != "observations":
        raise ValueError(f"--suggest f needs observations, not a table read --as {kind}")
    if options.similarity and options.linkage:
        raise ValueError("--linkage works on distances, so it does not go with --similarity")
    if options.c is not None and not options.similarity:
        raise ValueError("--c goes with --similarity linear")


class Analysis:
    def __init__(self, values: Floats, kind: str, options: Namespace) -> None:
        _check_options(kind, options)
        check_request(values.shape[0], options.alpha, options.clusters, options.min_size)
        self._options = options
        self._values = (
            scaled(observations(values), options.scale).values if options.scale else values
        )
        self._metric = "precomputed" if kind == "distances" else options.metric
        long_run = values.shape[0] * values.size >= _LONG_RUN
        work: dict[str, Any] = {
            "n_jobs": options.jobs,
            "progress": long_run and sys.stderr.isatty(),
        }

        self._relation = self._values if kind == "relation" else None
        if options.similarity:
            if self._metric is None and options.similarity in ("linear", "exp-distance"):
                self._metric = "euclidean"
            self._relation = similarity(
                self._values,
                options.similarity,
                metric=self._metric,
                p=options.p,
                c=options.c,
                **work,
            )
        self._metric = self._metric or "euclidean"  # the kind of table is settled
        self._tree = None
        shared = {"method": options.method or "mutual", "decimals": options.decimals, **work}
        if self._relation is not None:
            self.hierarchy = cluster_relation(self._relation, **shared)
        elif options.linkage:
            decimals = check_decimals(options.decimals)
            self._tree = linkage(self._values, options.linkage, self._metric, p=options.p, **work)
            self.hierarchy = Hierarchy.from_linkage(self._tree, decimals=decimals)
            note(f"alpha: 1 - height / {level_text(self._tree[:, 2].max(initial=0) or 1.0)}")
        else:
            self.hierarchy = cluster(self._values, metric=self._metric, p=options.p, **shared)

    @cached_property
    def suggestion(self) -> float:
        options = self._options
        return self.hierarchy.suggest(
            options.suggest or "gap",
            self._values if options.suggest == "f" else None,
            min_size=options.min_size,
            max_clusters=options.max_clusters,
        )

    @property
    def cut(self) -> dict[str, Any]:
        """The arguments of the cut that was asked for, or of the suggested one."""
        options = self._options
        if options.clusters is not None:
            return {"n_clusters": options.clusters, "min_size": options.min_size}
        alpha = self.suggestion if options.alpha is None else options.alpha
        return {"alpha": alpha, "min_size": options.min_size}

    def labels(self) -> Integers:
        options = self._options
        if self._tree is not None and options.clusters and options.min_size == 1:
            return cut_tree(self._tree, n_clusters=options.clusters)  # exact under inversions
        labels = self.hierarchy.cut(**self.cut)
        if options.small == "noise":
            return labels
        call = Call(options.jobs)
        if self._relation is not None:
            return attach_small(labels, -self._relation, "precomputed", None, call)
        return attach_small(labels, self._values, self._metric, options.p, call)
