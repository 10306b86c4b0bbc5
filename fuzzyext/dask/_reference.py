"""The rows of a `Partition` that stay in their blocks, and are read again when it needs them."""

from collections.abc import Iterator
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.recipe import Recipe
from fuzzyext._model.types import Floats, Indices, Reals
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.dask._neighbours import Shortlists, shortest
from fuzzyext.dask._scheduling import Scheduler
from fuzzyext.partitioning._reference import Reference, Sums


class LazyRows:
    """A Dask array in blocks of whole rows, as far as a `Partition` uses an array."""

    def __init__(self, array: Any) -> None:
        self.shape, self.dtype = array.shape, array.dtype
        self.blocks = list(array.to_delayed().ravel())
        self.starts = np.cumsum([0, *array.chunks[0]])

    def split(self, rows: NDArray[Any]) -> Iterator[tuple[Any, int, NDArray[Any]]]:
        """Each block with any of these ascending rows, its first row, and their places in it."""
        parts = np.split(rows, rows.searchsorted(self.starts[1:-1]))
        for block, start, part in zip(self.blocks, self.starts.tolist(), parts, strict=False):
            if len(part):
                yield block, start, part - start

    def __getitem__(self, rows: NDArray[Any]) -> Reals:
        wanted, places = np.unique(rows, return_inverse=True)
        tasks = [dask.delayed(np.take)(block, part, 0) for block, _, part in self.split(wanted)]
        return np.concatenate(Scheduler(Call()).compute(tasks))[places]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Reals:
        advice = "labels, strength, summary and predict do not gather it"
        whole = allocate(self.shape, "the whole of X", advice, dtype or self.dtype)
        scheduler = Scheduler(Call())
        for block, start in zip(self.blocks, self.starts, strict=False):
            rows = scheduler.compute(block)
            whole[start : start + len(rows)] = rows
        return whole


class BlockReference(Reference):
    """Its `rows` are `LazyRows`. It runs on the scheduler that is current when it is used."""

    def gathered(self) -> Reference:
        return Reference(self.recipe, np.asarray(self.rows))

    def nearest(self, new: Numbers, among: Indices, k: int, call: Call) -> tuple[Indices, Floats]:
        shared = dask.delayed(_Question(self.recipe, new, k), traverse=False)
        tasks = [dask.delayed(_nearest)(*part, shared) for part in self.rows.split(among)]
        return shortest(Scheduler(call).reduce(tasks, shortest, k), k)

    def sums_by_group(self, sums: Sums, weights: Floats, groups: list[Any]) -> Iterator[Floats]:
        starts, tasks = self.rows.starts.tolist(), []
        for block, start, stop in zip(self.rows.blocks, starts, starts[1:], strict=False):
            parts = [rows[slice(*rows.searchsorted([start, stop]))] - start for rows in groups]
            tasks.append(dask.delayed(_sums)(sums, block, weights[start:stop], parts))
        return iter(np.sum(Scheduler(Call()).reduce(tasks, sum), axis=0))


class _Question:
    """Dask would take a tuple apart, and this travels whole."""

    def __init__(self, recipe: Recipe, new: Numbers, k: int) -> None:
        self.recipe, self.new, self.k = recipe, new, k


def _nearest(block: Reals, start: int, among: Indices, question: _Question) -> Shortlists:
    reference = Reference(question.recipe, block[among])
    everyone = np.arange(len(among), dtype=np.int32)
    places, lengths = reference.nearest(question.new, everyone, question.k, Call(1))
    return Shortlists((among[places] + start).astype(np.int32), lengths)


def _sums(sums: Sums, block: Reals, weights: Floats, groups: list[Any]) -> Floats:
    return np.array([sums(block, weights, rows) for rows in groups])
