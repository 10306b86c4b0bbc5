"""The result of clustering, and its views."""

import math
import operator
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fuzzyext import _backend
from fuzzyext._input.options import whole_number
from fuzzyext._machine import allocate
from fuzzyext._merges import Merges
from fuzzyext._types import Floats, Integers


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


class Labels(Sequence[Integers]):
    """One label array for each level, computed when it is asked for."""

    def __init__(self, merges: Merges, levels: range) -> None:
        self._merges, self._levels = merges, levels

    def __len__(self) -> int:
        return len(self._levels)

    @overload
    def __getitem__(self, index: int) -> Integers: ...
    @overload
    def __getitem__(self, index: slice) -> "Labels": ...
    def __getitem__(self, index: int | slice) -> "Integers | Labels":
        if isinstance(index, slice):
            return Labels(self._merges, self._levels[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"level {index} is out of range: there are {len(self)} levels")
        parent, rank, _ = self._merges
        return _backend.active.cuts.labels(parent, rank, self._levels[index])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("labels are computed on demand, so an array of them is always a copy")
        shape = (len(self), len(self._merges.parent))
        advice = "take one level at a time with labels[k] or cut(alpha)"
        table = allocate(shape, "the table of all labels", advice, dtype or np.int64)
        for row, labels in zip(table, self, strict=True):
            row[:] = labels
        return table

    def __repr__(self) -> str:
        return f"<labels of {len(self._merges.parent):,} objects at {len(self):,} levels>"


class Hierarchy:
    """Nested classes of n objects, one partition for each level. Immutable, and O(n) in size."""

    _merges: Merges
    _names: NDArray[Any] | None

    def __init__(self, merges: Merges, names: NDArray[Any] | None = None) -> None:
        """Not for users: call `cluster`, `cluster_relation` or `Hierarchy.load`."""
        for array in merges:
            _frozen(array)
        vars(self).update(_merges=merges, _names=names)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Hierarchy is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Hierarchy, (self._merges, self._names)

    @property
    def n_objects(self) -> int:
        return len(self._merges.parent)

    @property
    def levels(self) -> Floats:
        """The distinct values of the equivalence relation, ascending. The last is 1."""
        return self._merges.values

    @cached_property
    def n_clusters(self) -> Integers:
        """The number of classes at each level."""
        ending = np.bincount(self._merges.rank + 1, minlength=len(self.levels) + 1)
        return _frozen(ending[:-1].cumsum())

    @property
    def labels(self) -> Labels:
        """The label array of each level. Classes are numbered in order of first appearance."""
        return Labels(self._merges, range(len(self.levels)))

    def cut(self, alpha: float | None = None, *, n_clusters: int | None = None) -> Integers:
        if n_clusters is not None:
            return self.labels[
                min(int(self.n_clusters.searchsorted(n_clusters)), len(self.levels) - 1)
            ]
        return self.labels[int(self.levels.searchsorted(alpha))]

    def to_relation(self) -> Floats:
        """The n x n equivalence relation."""
        parent, rank, levels = self._merges
        n = self.n_objects
        relation = allocate((n, n), "the relation", "cut(alpha) and to_linkage() need no matrix")
        for i in range(n):
            relation[i, :i] = relation[:i, i] = np.minimum(relation[parent[i], :i], levels[rank[i]])
            relation[i, i] = 1
        return relation

    def to_linkage(self) -> Floats:
        """A SciPy linkage matrix with heights 1 - α."""
        parent, rank, levels = self._merges
        order = np.argsort(-rank, kind="stable")[:-1]
        rows = _backend.active.cuts.linkage_rows(parent, order)
        rows[:, 2] = 1 - levels[rank[order]]
        return rows
