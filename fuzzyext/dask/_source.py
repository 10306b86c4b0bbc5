"""A Dask collection as checked blocks of whole rows."""

import math
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.matrices import check_count, observations, refuse_square_look_alike
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call
from fuzzyext.dask._scheduling import Scheduler

_LEAST_BLOCKS = 4  # so that no task holds more than half of X
_USUAL_BLOCKS = 128  # the number of tasks grows with its square
_WORTH_A_TASK = 8192  # rows, whose pairs take far longer than reading them and scheduling the task
_BLOCK_BYTES = 1 << 28  # a worker's thread holds about seven, which fits the usual 2 to 4 GB
_CORNER = 2048  # rows and columns of a square X that show whether it holds distances


def _block_rows(n: int, row_bytes: int, largest_chunk: int, ease: int) -> int:
    wanted = max(largest_chunk, math.ceil(n / _USUAL_BLOCKS), ease * _WORTH_A_TASK)
    return max(min(wanted, math.ceil(n / _LEAST_BLOCKS), _BLOCK_BYTES // row_bytes), 1)


def _check_shape(shape: tuple[int, ...], declared: tuple[int, ...], first_row: int) -> None:
    """Dask cuts blocks by their declared shapes, and would drop or misplace the other rows."""
    if shape != declared:
        raise ValueError(
            f"the block of X at row {first_row} has the shape {shape}, where {declared} was "
            "expected. X must be the same each time it is computed; if a function changed an "
            "array's blocks, call X.compute_chunk_sizes()"
        )


def _as_declared(block: Any, block_info: Any) -> Any:
    extents = block_info[0]["array-location"]
    _check_shape(np.shape(block), tuple(stop - start for start, stop in extents), extents[0][0])
    return block


def _checked(rows: Any, first_row: int, shape: tuple[int, int], dtype: np.dtype[Any]) -> Reals:
    table = observations(rows, "X", first_row)
    _check_shape(table.values.shape, shape, first_row)
    table.extremes()
    return table.values.astype(dtype, copy=False)


def _index_of(partition: Any) -> Any:
    return partition.index


class Source:
    """X as an array of floats in blocks of whole rows, each checked whenever it is computed.

    A call whose pairs are `ease` times cheaper than usual gets larger blocks.
    """

    def __init__(self, X: Any, call: Call, caller: str, ease: int = 1) -> None:
        self.caller = caller
        self.call, self.scheduler = call, Scheduler(call)
        self.names: NDArray[Any] | None = None
        self.column_names = list(X.columns) if hasattr(X, "columns") else None
        if isinstance(X, da.Array):
            chunks, lengths, features = self._chunks_of_array(X)
        elif dask.is_dask_collection(X) and hasattr(X, "npartitions"):
            chunks, lengths, features = self._chunks_of_frame(X)
        else:
            raise TypeError(
                f"X must be a Dask array or DataFrame; got {type(X).__name__}. "
                f"For data in memory, call fuzzyext.{caller}"
            )
        starts = np.cumsum([0, *lengths]).tolist()
        check_count(starts[-1], "X")
        if not features:
            raise ValueError("X is empty: it has no columns")
        narrow = isinstance(X, da.Array) and X.dtype in (np.float16, np.float32)
        dtype = X.dtype if narrow else np.dtype(np.float64)
        shapes = [(length, features) for length in lengths]
        parts = [
            da.from_delayed(dask.delayed(_checked)(chunk, start, shape, dtype), shape, dtype)
            for chunk, start, shape in zip(chunks, starts, shapes, strict=False)
            if shape[0]
        ]
        rows = _block_rows(starts[-1], features * dtype.itemsize, max(lengths), ease)
        self.array = da.concatenate(parts).rechunk((rows, -1), method="tasks")

    def _chunks_of_array(self, X: Any) -> tuple[list[Any], list[int], int]:
        if X.ndim != 2:
            raise ValueError(f"X must be 2-D, one object in each row; got shape {X.shape}")
        if np.isnan(X.shape).any():
            X = X.copy().compute_chunk_sizes()
        X = X.map_blocks(_as_declared, meta=da.utils.meta_from_array(X))
        if 0 in X.chunks[0] or 0 in X.chunks[1]:  # nothing below would compute these blocks
            blocks = X.to_delayed()
            self.scheduler.compute(list(blocks[np.outer(*X.chunks) == 0]))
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
            advice = f"fuzzyext.{self.caller}(D, metric='precomputed')"
            refuse_square_look_alike(corner, self.call, advice)
