"""Blocks of rows, ready for distances, and the tasks on their pairs."""

from collections.abc import Callable
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import dask
import numpy as np
from numpy.typing import NDArray

from _fuzzyext.index.boxes import box_distances
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import (
    GOWER,
    Metric,
    Units,
    as_points,
    refuse_scale,
    safe_units,
    units_of_ratios,
)
from fuzzyext._input.opposites import refuse_opposites, signed_hashes
from fuzzyext._input.scaling import ColumnMap, column_map
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices, Reals
from fuzzyext._runtime.call import Call
from fuzzyext.dask._scheduling import Pair
from fuzzyext.dask._source import Source


class Block(NamedTuple):
    """What a task is given of a block."""

    points: Points
    first_row: int
    values: NDArray[Any]  # one for each row, such as its divisor; empty if the pass needs none


def stacked(blocks: list[Block]) -> tuple[Points, int]:
    """The points of one block or two, and the row at which the second starts, or 0.

    Even one is copied: an array that came from another process may start at any byte.
    """
    first, *others = (block.points for block in blocks)
    return first.stack(*others), len(first.rows) if others else 0


def row_numbers(blocks: list[Block]) -> Indices:
    """Of the stacked points, in the whole array."""
    return np.concatenate(
        [np.arange(len(b.points.rows), dtype=np.int32) + np.int32(b.first_row) for b in blocks]
    )


def _box(rows: Reals) -> Floats:
    return np.stack([rows.min(axis=0), rows.max(axis=0)], dtype=np.float64)


def _prepared(rows: Reals, first_row: int, metric: Metric, units: Units | None) -> Points:
    table = observations(rows, "X", first_row, compact=True)
    return as_points(table, metric, units, Call(1))


def _outline(points: Points) -> Points:
    return points._replace(rows=_box(points.dense()))


class Blocks:
    """The blocks as delayed `Points`, with what the client knows of each: its rows and its box."""

    def __init__(self, source: Source, metric: Metric, scale: object) -> None:
        refuse_scale(scale, metric)
        if metric == GOWER:
            raise ValueError("fuzzyext.dask has no metric='gower': call fuzzyext on X.compute()")
        self.scheduler = scheduler = source.scheduler
        raw = source.array.to_delayed().ravel()
        starts = np.cumsum([0, *source.array.chunks[0]]).tolist()
        self.size: int = starts[-1]
        self.rows = [range(*ends) for ends in pairwise(starts)]

        extremes = _box(np.concatenate(scheduler.compute([dask.delayed(_box)(b) for b in raw])))
        self.scaling: ColumnMap | None = None
        self.scaled = source.array
        if scale is not None:
            wide = source.array.astype(np.float64)
            lazy = column_map(wide, scale, (extremes[0], extremes[1]))
            self.scaling = ColumnMap(*scheduler.compute(list(lazy)))
            self.scaled = wide.map_blocks(self.scaling.__call__, meta=np.empty((0, 0)))
            extremes = self.scaling(extremes)
        if metric.has_units:
            units = safe_units(*extremes)
        else:
            units = units_of_ratios(metric, np.abs(extremes).max(), extremes.shape[1])
        self.points = [
            dask.delayed(_prepared)(block, rows.start, metric, units)
            for block, rows in zip(self.scaled.to_delayed().ravel(), self.rows, strict=True)
        ]
        self.outlines: list[Points] = scheduler.compute(
            [dask.delayed(_outline)(points) for points in self.points]
        )
        if metric.name == "braycurtis" and extremes.min() < 0:
            tasks = [dask.delayed(signed_hashes)(points.rows) for points in self.points]
            hashes = np.concatenate(scheduler.compute(tasks))
            refuse_opposites(hashes, hashes)

    def pairs(self) -> list[Pair]:
        return list(combinations_with_replacement(range(len(self.rows)), 2))

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Views of each block's part of an array that goes by row."""
        return [values[rows.start : rows.stop] for rows in self.rows]

    def bounds(self, far: bool) -> Floats:
        """The least (or greatest) distance that the boxes of each two blocks allow."""
        return box_distances(self.outlines[0].stack(*self.outlines[1:]), far)

    def on_pairs(
        self, task: Callable[..., Any], pairs: list[Pair], values: list[Any] | None, *shared: Any
    ) -> list[Any]:
        """For each pair, the delayed `task(blocks, *shared)`, with one `Block` or two.

        `values` has an array for each block, which may be delayed.
        """
        parts = values or [np.empty(0)] * len(self.rows)
        inputs = {
            k: dask.delayed(Block)(self.points[k], self.rows[k].start, parts[k])
            for k in {k for pair in pairs for k in pair}
        }
        return [dask.delayed(task)([inputs[k] for k in sorted({*pair})], *shared) for pair in pairs]
