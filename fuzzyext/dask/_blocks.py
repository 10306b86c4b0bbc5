"""A Dask collection as checked blocks of rows, ready for distances."""

import math
from itertools import pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.matrices import check_count, observations, refuse_square_look_alike
from fuzzyext._input.metrics import Metric, Units, as_points, safe_units
from fuzzyext._input.scaling import ColumnMap, column_map
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call
from fuzzyext.dask._scheduling import Scheduler

_LEAST_BLOCKS = 4
_USUAL_BLOCKS = 128  # the number of tasks grows with its square
_WORTH_A_TASK = 8192  # rows
_BLOCK_BYTES = 1 << 28
_CORNER = 2048  # rows and columns of a square X that show whether it holds distances


def _block_rows(n: int, features: int, largest_chunk: int) -> int:
    wanted = max(largest_chunk, math.ceil(n / _USUAL_BLOCKS), _WORTH_A_TASK)
    return max(min(wanted, math.ceil(n / _LEAST_BLOCKS), _BLOCK_BYTES // (8 * features)), 1)


def _checked(rows: Any, first_row: int) -> Floats:
    table = observations(rows, "X", first_row)
    table.extremes()
    return table.values


def _index_of(partition: Any) -> Any:
    return partition.index


def _box(rows: Floats) -> Floats:
    return np.stack([rows.min(axis=0), rows.max(axis=0)])


class Source:
    """X as a float64 array in blocks of whole rows, each checked whenever it is computed."""

    def __init__(self, X: Any, call: Call) -> None:
        self.call, self.scheduler = call, Scheduler(call)
        self.names: NDArray[Any] | None = None
        if isinstance(X, da.Array):
            chunks, lengths, features = self._chunks_of_array(X)
        elif dask.is_dask_collection(X) and hasattr(X, "npartitions"):
            chunks, lengths, features = self._chunks_of_frame(X)
        else:
            raise TypeError(
                f"X must be a Dask array or DataFrame; got {type(X).__name__}. "
                "For data in memory, call fuzzyext.cluster"
            )
        starts = np.cumsum([0, *lengths]).tolist()
        check_count(starts[-1], "X")
        if not features:
            raise ValueError("X is empty: it has no columns")
        parts = [
            da.from_delayed(dask.delayed(_checked)(chunk, start), (length, features), np.float64)
            for chunk, start, length in zip(chunks, starts, lengths, strict=False)
            if length
        ]
        rows = _block_rows(starts[-1], features, max(lengths))
        self.array = da.concatenate(parts).rechunk((rows, -1), method="tasks")

    def _chunks_of_array(self, X: Any) -> tuple[list[Any], list[int], int]:
        if X.ndim != 2:
            raise ValueError(f"X must be 2-D, one object in each row; got shape {X.shape}")
        if np.isnan(X.shape).any():
            X = X.copy().compute_chunk_sizes()
        X = X.rechunk({1: -1}, method="tasks") if X.numblocks[1] > 1 else X
        return list(X.to_delayed().ravel()), list(X.chunks[0]), X.shape[1]

    def _chunks_of_frame(self, X: Any) -> tuple[list[Any], list[int], int]:
        chunks = X.to_delayed()
        indexes = self.scheduler.compute([dask.delayed(_index_of)(chunk) for chunk in chunks])
        lengths = [len(index) for index in indexes]
        whole = indexes[0].append(indexes[1:])
        # Files without an index give each partition row numbers of its own.
        restarts = all(np.array_equal(index, np.arange(len(index))) for index in indexes)
        if not restarts and not np.array_equal(whole, np.arange(len(whole))):
            self.names = observations(whole.to_series().notna()).row_names
        return chunks, lengths, len(X.columns) if X.ndim == 2 else 1

    def refuse_square_look_alike(self) -> None:
        if self.array.shape[0] == self.array.shape[1]:
            corner = observations(self.scheduler.compute(self.array[:_CORNER, :_CORNER]))
            refuse_square_look_alike(corner, self.call, "fuzzyext.cluster(D, metric='precomputed')")


def _prepared(
    rows: Floats, first_row: int, metric: Metric, scaling: ColumnMap | None, units: Units | None
) -> Points:
    table = observations(scaling(rows) if scaling else rows, "X", first_row)
    return as_points(table, metric, units, Call(1))


def _outline(points: Points) -> Points:
    return points._replace(rows=_box(points.rows))


class Blocks:
    """The blocks as delayed `Points`, with what the client knows of each: its rows and its box."""

    def __init__(self, source: Source, metric: Metric, scale: object) -> None:
        self.scheduler = scheduler = source.scheduler
        raw = source.array.to_delayed().ravel()
        starts = np.cumsum([0, *source.array.chunks[0]]).tolist()
        self.size: int = starts[-1]
        self.rows = [range(*ends) for ends in pairwise(starts)]

        extremes = _box(np.concatenate(scheduler.compute([dask.delayed(_box)(b) for b in raw])))
        scaling = None
        if scale is not None:
            lazy = column_map(source.array, scale, (extremes[0], extremes[1]))
            scaling = ColumnMap(*scheduler.compute(list(lazy)))
            extremes = scaling(extremes)
        units = safe_units(*extremes) if metric.has_units else None
        self.points = [
            dask.delayed(_prepared)(block, rows.start, metric, scaling, units)
            for block, rows in zip(raw, self.rows, strict=True)
        ]
        self.outlines: list[Points] = scheduler.compute(
            [dask.delayed(_outline)(points) for points in self.points]
        )
