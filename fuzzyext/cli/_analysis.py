"""From a table to its levels and its classes, by the library's own calls, each made on demand."""

import sys
from argparse import Namespace
from functools import cached_property
from typing import Any

import numpy as np

from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.objects import read_objects, read_rows
from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.cli._conflicts import check_options, wants_partition
from fuzzyext.cli._messages import note
from fuzzyext.cli._reading import Table
from fuzzyext.clustering import cluster, cluster_relation
from fuzzyext.grouping import group_within
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._cuts import check_request
from fuzzyext.partitioning import Partition, partition
from fuzzyext.partitioning._reference import attach_small
from fuzzyext.relation import similarity

_LONG_RUN = 1e9  # objects times numbers; less is done before a bar could be read


def _shortfalls(relation: Any) -> Floats:
    """A relation as distances, so that the strongest link is the nearest."""
    out = allocate(relation.shape, "the relation as distances", "leave out --small nearest")
    np.subtract(
        1, relation.astype(float).toarray(out=out) if is_sparse(relation) else relation, out=out
    )
    np.fill_diagonal(out, 0)
    return out


class Analysis:
    def __init__(self, table: Table, options: Namespace) -> None:
        self._table, self._options = table, options
        self._min_size = 1 if options.min_size is None else options.min_size
        self._count = None if options.clusters == "auto" else options.clusters
        n, width = table.values.shape
        check_options(options, table)
        self.by_partition = wants_partition(options, table)
        check_request(n, options.alpha, self._count, self._min_size)
        # Naming a metric tells the library that the kind of table is settled.
        metric = "precomputed" if table.kind == "distances" else options.metric or "euclidean"
        self._measure: dict[str, Any] = {"metric": metric, "scale": options.scale, "p": options.p}
        self._work: dict[str, Any] = {
            "n_jobs": options.jobs,
            "progress": n * n * width >= _LONG_RUN and sys.stderr.isatty(),
        }

    @cached_property
    def _relation(self) -> Any:
        """None if the objects are compared by distance."""
        table, options = self._table, self._options
        if not options.similarity:
            return table.values if table.kind == "relation" else None
        measure = dict(self._measure)
        if options.similarity not in ("linear", "exp-distance") and table.kind == "observations":
            measure["metric"] = options.metric  # the other measures take none
        return similarity(table.values, options.similarity, c=options.c, **measure, **self._work)

    @cached_property
    def _scaled_rows(self) -> Floats:
        return read_rows(self._table.values, call=Call(self._options.jobs), **self._measure)[
            0
        ].values

    @cached_property
    def hierarchy(self) -> Hierarchy:
        table, options = self._table, self._options
        default = "mutual" if options.distance is None else "global"
        method = options.linkage or options.method or default
        shared = {"method": method, "decimals": options.decimals, **self._work}
        if self._relation is not None:
            return cluster_relation(self._relation, **shared)
        weights = table.weights if options.linkage else None
        return cluster(table.values, sample_weight=weights, **self._measure, **shared)

    @cached_property
    def named_hierarchy(self) -> Hierarchy:
        return self.hierarchy.with_names(self._table.names.to_list())

    @cached_property
    def suggestion(self) -> float:
        options = self._options
        return self.hierarchy.suggest(
            options.suggest or "gap",
            self._scaled_rows if options.suggest == "f" else None,
            min_size=self._min_size,
            max_clusters=options.max_clusters,
        )

    @property
    def cut(self) -> dict[str, Any]:
        """The arguments of the hierarchy's cut that was asked for, or of the suggested one."""
        options = self._options
        asked = {"n_clusters": self._count, "distance": options.distance, "alpha": options.alpha}
        cut = {name: value for name, value in asked.items() if value is not None}
        return (cut or {"alpha": self.suggestion}) | {"min_size": self._min_size}

    @cached_property
    def partition(self) -> Partition:
        table, most = self._table, self._options.max_clusters
        shared = {"noise": self._options.small == "noise", **self._measure, **self._work}
        found = partition(table.values, self._count, sample_weight=table.weights, **shared)
        if self._count is None and most is not None and found.n_clusters > most:
            return partition(table.values, most, sample_weight=table.weights, **shared)
        if self._count not in (None, found.n_clusters):
            note(f"warning: only {found.n_clusters} objects differ, so that is the count")
        return found

    @cached_property
    def named_partition(self) -> Partition:
        features = [f"column {f}" if isinstance(f, int) else f for f in self._table.features]
        return self.partition.with_names(self._table.names.to_list(), features)

    def memberships(self) -> Floats:
        return self.partition.memberships(**self._work)

    def labels(self) -> Integers:
        if self.by_partition:
            return self.partition.labels
        values, options = self._table.values, self._options
        if options.distance is not None and not options.linkage and self._min_size == 1:
            return group_within(values, options.distance, **self._measure, **self._work)
        labels = self.hierarchy.cut(**self.cut)
        if options.small != "nearest":
            return labels
        call = Call(options.jobs)
        if self._relation is None:
            return attach_small(labels, read_objects(values, call=call, **self._measure), call)
        shortfalls = _shortfalls(self._relation)
        return attach_small(labels, read_objects(shortfalls, "precomputed", None, None, call), call)
