"""Blocks of rows as the objects of `partition`. Only the search for neighbours is spread out."""

from typing import Any

import dask
import numpy as np

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import Metric, prepare
from fuzzyext._input.objects import Objects
from fuzzyext._input.recipe import Recipe
from fuzzyext._input.weights import sample_weights
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.dask._blocks import Blocks
from fuzzyext.dask._neighbours import nearest_neighbours
from fuzzyext.dask._reference import BlockReference, LazyRows
from fuzzyext.dask._source import Source
from fuzzyext.partitioning._model import Belonging, Model
from fuzzyext.partitioning._reference import Reference
from fuzzyext.partitioning._sources import as_lengths

_GATHERED_BYTES = 1 << 28  # as much as one block; a result that holds its rows needs no cluster


class InBlocks:
    """A `Subject`."""

    distances: Floats | None = None

    def __init__(self, source: Source, blocks: Blocks, metric: Metric, noise: float) -> None:
        self._source, self._blocks, self._metric, self._noise = source, blocks, metric, noise
        self.size, self.names = blocks.size, source.names
        self._recipe = Recipe(metric, source.array.shape[1], source.column_names, blocks.scaling)
        self._rows = LazyRows(blocks.scaled)

    def weights(self, sample_weight: Any) -> Floats | None:
        if dask.is_dask_collection(sample_weight):
            sample_weight = self._blocks.scheduler.compute(sample_weight)
        return sample_weights(sample_weight, Numbers("X", np.empty(0), 0, self.names), self.size)

    def reference(self) -> Reference:
        reference = BlockReference(self._recipe, self._rows)
        return reference.gathered() if self._blocks.scaled.nbytes <= _GATHERED_BYTES else reference

    def neighbours(self, rows: Indices, k: int, call: Call) -> Neighbours:
        found = nearest_neighbours(self._blocks, rows, k, call)
        as_lengths(found.distances, self._blocks.outlines[0])
        return found

    def some(self, rows: Indices, call: Call) -> Objects:
        names = None if self.names is None else self.names[rows]
        table = self._table(rows)._replace(row_names=names)
        return Objects(prepare(self._metric, call, table)[0], len(rows), table, self._recipe)

    def nearest(self, rows: Indices, among: Indices, k: int, call: Call) -> tuple[Indices, Floats]:
        reference = BlockReference(self._recipe, self._rows)
        parts = [
            reference.nearest(self._table(part + start), among, k, call)
            for _, start, part in self._rows.split(rows)
        ]
        nearest, lengths = map(np.concatenate, zip(*parts, strict=True))
        return nearest, lengths

    def classed_by(self, model: Model, call: Call) -> Belonging:
        """A block at a time, on the client."""
        parts = []
        for block in self._source.array.to_delayed().ravel():
            table = model.reference.recipe.read(self._blocks.scheduler.compute(block), call, "X")
            parts.append(model.classify(table, call))
        return Belonging(*map(np.concatenate, zip(*parts, strict=True)))

    def _table(self, rows: Indices) -> Numbers:
        return observations(self._rows[rows], compact=True)._replace(noise=self._noise)
