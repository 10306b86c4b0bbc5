"""All that `partition` asks of its objects, so that Dask's blocks can stand in for them."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.objects import Objects
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.partitioning._model import Belonging, Model
from fuzzyext.partitioning._reference import Reference, nearest_within
from fuzzyext.partitioning._sources import neighbours_of, subset


class Subject(Protocol):
    """Rows are given in ascending order, and distances come as lengths."""

    size: int
    names: NDArray[Any] | None
    distances: Floats | None  # if they are stored

    def weights(self, sample_weight: Any) -> Floats | None: ...

    def reference(self) -> Reference: ...

    def neighbours(self, rows: Indices, k: int, call: Call) -> Neighbours:
        """Among these rows, which may be all, numbered by their places there."""

    def some(self, rows: Indices, call: Call) -> Objects:
        """A small share of the objects, for their distances and names."""

    def nearest(self, rows: Indices, among: Indices, k: int, call: Call) -> tuple[Indices, Floats]:
        """As `Reference.nearest`, for some of the objects themselves."""

    def classed_by(self, model: Model, call: Call) -> Belonging:
        """Where an earlier partition, with its own measure, puts each object."""


class InMemory:
    def __init__(self, objects: Objects, data: Any) -> None:
        self._objects, self._data = objects, data
        self.size, self.names = objects.size, objects.names
        self.distances = objects.source if isinstance(objects.source, np.ndarray) else None

    def weights(self, sample_weight: Any) -> Floats | None:
        return self._objects.weights(sample_weight)

    def reference(self) -> Reference:
        return Reference.of(self._objects, self._data)

    def neighbours(self, rows: Indices, k: int, call: Call) -> Neighbours:
        return neighbours_of(self.some(rows, call), k, call)

    def some(self, rows: Indices, call: Call) -> Objects:
        return subset(self._objects, rows)

    def nearest(self, rows: Indices, among: Indices, k: int, call: Call) -> tuple[Indices, Floats]:
        return nearest_within(self._objects, rows, among, k, call)

    def classed_by(self, model: Model, call: Call) -> Belonging:
        return model.classify(model.reference.recipe.read(self._data, call, "X"), call)
