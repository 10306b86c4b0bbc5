"""The objects of a finished call, against which new rows are measured."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.arrays import Numbers
from fuzzyext._input.objects import Objects
from fuzzyext._input.recipe import Recipe
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call
from fuzzyext.distance import UNDERFLOW
from fuzzyext.partitioning._sources import as_lengths, stored_measure

# Given some rows and their weights, sums over those of them that have certain numbers.
Sums = Callable[[Any, Floats, Integers], Floats]


class Reference(NamedTuple):
    recipe: Recipe
    rows: Any  # after scaling, dense or sparse; None for stored distances

    @classmethod
    def of(cls, objects: Objects, data: Any) -> "Reference":
        """With a copy of the rows, unless the caller cannot go on to change them."""
        if objects.recipe.metric is None:
            return cls(objects.recipe, None)
        is_safe = objects.recipe.scaling is not None or (
            isinstance(data, np.memmap) and data.mode == "r"
        )
        return cls(objects.recipe, objects.table.values if is_safe else objects.table.values.copy())

    def gathered(self) -> "Reference":
        """With its rows in memory. Those of a Dask array may not be."""
        return self

    def sums_by_group(self, sums: Sums, weights: Floats, groups: list[Any]) -> Iterator[Floats]:
        """The rows of each group ascend."""
        return (sums(self.rows, weights, rows) for rows in groups)

    def nearest(self, new: Numbers, among: Indices, k: int, call: Call) -> tuple[Indices, Floats]:
        """The rows of each new object's k nearest, the lowest on a tie, and the lengths to them.

        `new` comes from `recipe.read`, and `among` has the rows that may be chosen, ascending.
        """
        if self.rows is None:
            return _least(new.values.shape[0], lambda i: new.values[i, among], among, k, call)
        known = self.rows if len(among) == self.rows.shape[0] else self.rows[among]
        prepared = self.recipe.between(new, known, call)
        if callable(prepared):
            everyone = np.arange(len(among), dtype=np.int32)
            return _least(new.values.shape[0], lambda i: prepared(i, everyone), among, k, call)
        places, distances = _backend.active.neighbours.of_queries(*prepared, k, call)
        # One huge row sets the units of all, and the others' distances can vanish in them.
        blurred = np.flatnonzero((distances[:, 0] < UNDERFLOW) & (prepared[0].exponent > 0))
        rows, lengths = among[places], as_lengths(distances, prepared[0])
        if 0 < len(blurred) < len(rows):
            again = new._replace(values=new.values[blurred], row_names=None)
            rows[blurred], lengths[blurred] = self.nearest(again, among, k, Call(call.threads))
        return rows, lengths


def nearest_within(
    objects: Objects, rows: Indices, among: Indices, k: int, call: Call
) -> tuple[Indices, Floats]:
    """As `Reference.nearest`, for some of a call's own objects."""
    table = objects.table
    if objects.recipe.metric is None or not len(rows):
        measure = stored_measure(table.values, objects.size)
        return _least(len(rows), lambda i: measure(int(rows[i]), among), among, k, call)
    new = table._replace(values=table.values[rows], row_names=None)
    return Reference(objects.recipe, table.values).nearest(new, among, k, call)


def attach_small(labels: Integers, objects: Objects, call: Call) -> Integers:
    """Gives each object of a cut that is labelled -1 the class of the nearest one that has one."""
    small, large = (np.flatnonzero(part).astype(np.int32) for part in (labels < 0, labels >= 0))
    if not large.size:
        raise ValueError("min_size is above the size of every class, so none can take the others")
    labels = labels.copy()
    labels[small] = labels[nearest_within(objects, small, large, 1, call)[0][:, 0]]
    firsts = np.unique(labels, return_index=True)[1]
    return firsts.argsort().argsort()[labels]  # in order of first appearance again


def _least(
    count: int, row_of: Callable[[int], Floats], among: Indices, k: int, call: Call
) -> tuple[Indices, Floats]:
    k = min(k, len(among))
    rows, lengths = np.empty((count, k), np.int32), np.empty((count, k))
    for i in range(count):
        row = row_of(i)
        near = np.flatnonzero(row <= np.partition(row, k - 1)[k - 1])
        places = near[row[near].argsort(kind="stable")[:k]]
        rows[i], lengths[i] = among[places], row[places]
        call.report(i / count)
    return rows, lengths
