"""Calls on a Dask array or DataFrame: the same results, with no process holding all of X."""

from typing import TYPE_CHECKING, Any

from fuzzyext import _backend, clustering, grouping, partitioning
from fuzzyext._input.arrays import numbers
from fuzzyext._input.metrics import Metric, angle_noise, is_precomputed, named_metric
from fuzzyext._input.options import checked_distance, choice
from fuzzyext._model.types import Decimals, Integers, Method, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.extras import needs_extra
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._levels import check_decimals
from fuzzyext.partitioning import Partition
from fuzzyext.partitioning._entry import partition_of

with needs_extra("dask"):
    from fuzzyext.dask._source import Source

if TYPE_CHECKING:  # the modules that need the compiled core are imported when it is known to exist
    from fuzzyext.dask._blocks import Blocks

__all__ = ["cluster", "group_within", "partition"]

_EASE_OF_GROUPING = 8  # a known distance rules a pair out at least so many times sooner


def cluster(
    X: Any,
    *,
    metric: str | None = None,
    method: Method = "mutual",
    scale: Scale | None = None,
    decimals: Decimals = "auto",
    p: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Hierarchy:
    """`fuzzyext.cluster` for a Dask array or DataFrame with any chunking.

    It runs on the current `distributed` client, or else on Dask's default scheduler with `n_jobs`
    threads. X is computed several times, so store or persist one that is costly to make.
    """
    method, decimals = choice("method", method, clustering.METHODS), check_decimals(decimals)
    named = _built_in(metric, p, "cluster")
    if _backend.backend() == "python":
        return clustering.cluster(
            _whole(X),
            metric=metric,
            method=method,
            scale=scale,
            decimals=decimals,
            p=p,
            progress=progress,
        )
    from fuzzyext._compiled.passes import merges_of
    from fuzzyext.dask._passes import BlockPairs

    with Call(n_jobs, progress) as call:
        source = Source(X, call, "cluster")
        blocks = _blocks_of(source, named, scale, guarded=metric is None)
        found = merges_of(BlockPairs(blocks), method, call)
        exponent, noise = blocks.outlines[0].exponent, angle_noise(named, numbers(X._meta, "X"))
        return clustering.hierarchy_of(found, decimals, source.names, exponent, noise)


def group_within(
    X: Any,
    distance: float,
    *,
    metric: str | None = None,
    scale: Scale | None = None,
    p: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Integers:
    """`fuzzyext.group_within` for a Dask array or DataFrame. It runs as `cluster` does."""
    distance, named = checked_distance(distance), _built_in(metric, p, "group_within")
    if _backend.backend() == "python":
        return grouping.group_within(
            _whole(X), distance, metric=metric, scale=scale, p=p, progress=progress
        )
    from fuzzyext.dask._groups import labels_within

    with Call(n_jobs, progress) as call:
        source = Source(X, call, "group_within", _EASE_OF_GROUPING)
        blocks = _blocks_of(source, named, scale, guarded=metric is None)
        return labels_within(blocks, distance, call)


def partition(
    X: Any,
    n_clusters: int | None = None,
    *,
    metric: str | None = None,
    scale: Scale | None = None,
    p: float | None = None,
    min_size: float | None = None,
    noise: bool = False,
    sample_weight: Any = None,
    like: Partition | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Partition:
    """`fuzzyext.partition` for a Dask array or DataFrame. It runs as `cluster` does.

    If X has more than 256 MiB, the result reads it again for `predict` and `summary`.
    """
    named = _built_in(metric, p, "partition")
    if _backend.backend() == "python":
        return partitioning.partition(
            _whole(X),
            n_clusters,
            metric=metric,
            scale=scale,
            p=p,
            min_size=min_size,
            noise=noise,
            sample_weight=_whole(sample_weight),
            like=like,
            progress=progress,
        )
    from fuzzyext.dask._subject import InBlocks

    with Call(n_jobs, progress) as call:
        source = Source(X, call, "partition")
        blocks = _blocks_of(source, named, scale, guarded=metric is None)
        subject = InBlocks(source, blocks, named, numbers(X._meta, "X").noise)
        return partition_of(subject, n_clusters, min_size, noise, sample_weight, like, call)


def _built_in(metric: object, p: float | None, caller: str) -> Metric:
    if callable(metric) or is_precomputed(metric):
        raise ValueError(
            f"fuzzyext.dask.{caller} takes the built-in metrics only; "
            f"for a function or for precomputed distances, call fuzzyext.{caller}"
        )
    return named_metric(metric, p)


def _whole(X: Any) -> Any:
    """The Python back end is too slow for any X that one process cannot hold."""
    return X.compute() if hasattr(X, "compute") else X


def _blocks_of(source: Source, metric: Metric, scale: object, guarded: bool) -> "Blocks":
    from fuzzyext.dask._blocks import Blocks

    if guarded:
        source.refuse_square_look_alike()
    return Blocks(source, metric, scale)
