"""Label arrays: one for each level, and the classes that they describe."""

import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fuzzyext._model.types import Integers
from fuzzyext._runtime.machine import allocate
from fuzzyext.hierarchy._joins import Joins


class Labels(Sequence[Integers]):
    """One label array for each level, computed when it is asked for."""

    def __init__(self, joins: Joins, levels: range) -> None:
        self._joins, self._levels = joins, levels

    def __len__(self) -> int:
        return len(self._levels)

    @overload
    def __getitem__(self, index: int) -> Integers: ...
    @overload
    def __getitem__(self, index: slice) -> "Labels": ...
    def __getitem__(self, index: int | slice) -> "Integers | Labels":
        if isinstance(index, slice):
            return Labels(self._joins, self._levels[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"level {index} is out of range: there are {len(self)} levels")
        return self._joins.labels(self._levels[index])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("labels are computed on demand, so an array of them is always a copy")
        shape = (len(self), self._joins.n)
        advice = "take one level at a time with labels[k] or cut(alpha)"
        table = allocate(shape, "the table of all labels", advice, dtype or np.int64)
        for row, labels in zip(table, self, strict=True):
            row[:] = labels
        return table

    def __repr__(self) -> str:
        return f"<labels of {self._joins.n:,} objects at {len(self):,} levels>"


def members(labels: Integers, names: NDArray[Any]) -> list[list[Any]]:
    """The names in each class, in the objects' order. Objects labelled -1 are left out."""
    ordered = names[np.argsort(labels, kind="stable")].tolist()
    return [ordered[start:end] for start, end in pairwise(np.bincount(labels + 1).cumsum())]
