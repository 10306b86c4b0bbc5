"""A merge list replayed from its finest level to its coarsest, two classes at a time."""

from functools import cached_property

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.merges import Merges
from fuzzyext._model.types import Floats, Indices, Integers


def inverse(permutation: Indices) -> Indices:
    result = np.empty_like(permutation)
    result[permutation] = np.arange(len(permutation))
    return result


class Joins:
    """At each step, the class that begins with object order[step] joins its parent's, the host.

    Each array is computed when it is first needed.
    """

    def __init__(self, merges: Merges) -> None:
        self.parent, self.rank, self.levels = merges
        self.n = len(self.parent)

    @cached_property
    def counts(self) -> Integers:
        """The number of classes at each level."""
        return np.bincount(self.rank + 1, minlength=len(self.levels) + 1)[:-1].cumsum()

    @cached_property
    def order(self) -> Indices:
        return _backend.active.cuts.joining_order(self.rank)

    @cached_property
    def sizes(self) -> Indices:
        """Two rows: the size of the host and of the joining class at each step."""
        return _backend.active.cuts.joining_sizes(self.parent, self.order)

    @cached_property
    def places(self) -> Indices:
        """Each object's place in a line where the members of every class stand together."""
        return _backend.active.cuts.places(self.parent, self.order, self.sizes[0])

    @cached_property
    def line(self) -> Indices:
        """The object at each place."""
        return inverse(self.places)

    def heights(self) -> Floats:
        """How far below the last level each step is made."""
        return self.levels[-1] - self.levels[self.rank[self.order]] + 0.0  # never -0

    def linkage_matrix(self) -> Floats:
        return _backend.active.cuts.linkage_rows(
            self.parent[self.order], self.order, self.heights()
        )

    def centrality(self) -> Floats:
        """Minus each object's total distance to the others, along the tree.

        The members of a class are equally far from whatever lies outside it, so the one with the
        greatest value is the medoid of that class.
        """
        heights = self.heights()
        heights /= heights.max(initial=0) or 1  # so that no sum overflows
        host, child = self.sizes
        borders = self.places[self.order]
        # A join adds to the members of each side its height times the size of the other side.
        changes = (
            np.bincount(borders - host, heights * child, self.n + 1)
            + np.bincount(borders, heights * (host - child), self.n + 1)
            - np.bincount(borders + child, heights * host, self.n + 1)
        )
        return -changes.cumsum(dtype=np.float64)[self.places]

    def labels(self, level: int) -> Integers:
        return _backend.active.cuts.labels(self.parent, self.rank, level)

    def large_counts(self, min_size: int) -> Integers:
        """The number of classes of `min_size` or more at each level."""
        if min_size == 1:
            return self.counts
        host, child = self.sizes
        gained = (host + child >= min_size).view(np.int8) - (host >= min_size) - (child >= min_size)
        after_steps = np.zeros(self.n, np.int64)
        gained.cumsum(out=after_steps[1:])
        return after_steps[self.n - self.counts]

    def fill_relation(self, relation: Floats) -> None:
        """Writes along rows only: an object's row is its parent's, capped at the level of its join.

        That leaves the class that it leads, where each value is the least join along the line.
        """
        sizes = np.full(self.n, self.n)
        sizes[self.order] = self.sizes[1]
        joined_at, ends = self.levels[self.rank], self.places + sizes
        along_line = joined_at[self.line]
        for i, row in enumerate(relation):
            if i:
                np.minimum(relation[self.parent[i]], joined_at[i], out=row)
            led = slice(self.places[i] + 1, ends[i])
            row[self.line[led]] = np.minimum.accumulate(along_line[led])
            row[i] = 1
