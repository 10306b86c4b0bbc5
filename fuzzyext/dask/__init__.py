"""`cluster` on a Dask array or DataFrame: the same hierarchy, with no process holding all of X."""

from typing import Any

from fuzzyext import _backend, clustering
from fuzzyext._input.arrays import numbers
from fuzzyext._input.metrics import angle_noise, is_precomputed, named_metric
from fuzzyext._input.options import choice
from fuzzyext._model.types import Decimals, Method, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.extras import needs_extra
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._levels import check_decimals

with needs_extra("dask"):
    from fuzzyext.dask._source import Source

__all__ = ["cluster"]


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
    if callable(metric) or is_precomputed(metric):
        raise ValueError(
            "fuzzyext.dask.cluster takes the built-in metrics only; "
            "for a function or for precomputed distances, call fuzzyext.cluster"
        )
    named = named_metric(metric, p)
    if _backend.backend() == "python":  # it needs the n x n matrix, which dwarfs X
        whole = X.compute() if hasattr(X, "compute") else X
        return clustering.cluster(
            whole,
            metric=metric,
            method=method,
            scale=scale,
            decimals=decimals,
            p=p,
            progress=progress,
        )
    from fuzzyext._compiled.passes import merges_of
    from fuzzyext.dask._blocks import Blocks
    from fuzzyext.dask._passes import BlockPairs

    with Call(n_jobs, progress) as call:
        source = Source(X, call)
        if metric is None:
            source.refuse_square_look_alike()
        blocks = Blocks(source, named, scale)
        found = merges_of(BlockPairs(blocks), method, call)
        exponent, noise = blocks.outlines[0].exponent, angle_noise(named, numbers(X._meta, "X"))
        return clustering.hierarchy_of(found, decimals, source.names, exponent, noise)
