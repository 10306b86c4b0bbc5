"""Distances between classes by a user's function."""

import math
from collections.abc import Callable

import numpy as np

from fuzzyext._input.arrays import Numbers
from fuzzyext._model.types import Floats

ClassDistance = Callable[[Floats, Floats], float]


class MeasuredClasses:
    """The rows of each living class, read-only and in their own order."""

    def __init__(self, table: Numbers, function: ClassDistance) -> None:
        self._table, self._function = table, function
        self._members: dict[int, list[int]] = {}
        self._rows: dict[int, Floats] = {}
        self._next_node = 0
        for leaf in range(table.values.shape[0]):
            self._add([leaf])

    def _add(self, members: list[int]) -> int:
        node = self._next_node
        self._members[node], self._rows[node] = members, self._table.dense(members)
        self._rows[node].setflags(write=False)
        self._next_node += 1
        return node

    def measure(self, node: int, others: list[int]) -> Floats:
        distances = np.empty(len(others))
        for at, other in enumerate(others):
            distances[at] = value = self._function(self._rows[node], self._rows[other])
            if not -self._table.noise <= distances[at] < math.inf:
                a, b = (self._table.row(self._members[each][0]) for each in (node, other))
                raise ValueError(
                    f"the method gave {value} for the classes of {a} and {b}: "
                    "a distance must be finite and not negative"
                )
        return np.maximum(distances, 0)

    def join(self, a: int, b: int, others: list[int]) -> Floats:
        del self._rows[a], self._rows[b]
        return self.measure(self._add(sorted(self._members.pop(a) + self._members.pop(b))), others)
