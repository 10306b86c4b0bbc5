"""Hierarchies whose levels are distances: "global", and the linkages.

Their α is rounded like any other, which can make several distances one level. So they keep a second
merge list, which is never rounded, for cuts in the user's units.
"""

from functools import cached_property

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Decimals, Floats
from fuzzyext.hierarchy._joins import Joins
from fuzzyext.hierarchy._levels import levels_of_distances


class DistanceJoins(Joins):
    """Joins whose levels are minus their distances, and end with 0.

    A linkage is `stepwise`: it has chosen an order among tied merges, so each is a level of its own
    and there is a cut for every count.
    """

    def __init__(self, merges: Merges, stepwise: bool) -> None:
        super().__init__(merges)
        self.stepwise = stepwise

    @cached_property
    def distances(self) -> Floats:
        return np.abs(self.levels)

    def distances_of(self, rounded: Joins) -> Floats:
        """For each of the rounded levels, the least distance that gives its classes."""
        return self.distances[self.counts.searchsorted(rounded.counts)]


def read_distances(
    found: Separations,
    decimals: Decimals,
    *,
    exponent: int = 0,
    angle_noise: float = 0,
    stepwise: bool = False,
) -> tuple[Merges, DistanceJoins]:
    """The rounded levels, and the distances times 2**exponent. Reuses the merges' arrays."""
    parent, rank, values = found.merges
    copy = found._replace(merges=Merges(parent.copy(), rank.copy(), values))
    alphas = levels_of_distances(copy, decimals, angle_noise)
    levels = np.zeros(len(values) + 1)
    levels[:-1] = values
    if not stepwise:
        levels = levels[: _backend.active.cuts.coarsen(parent, rank, levels)]
    if exponent:
        with np.errstate(over="ignore", under="ignore"):  # α is right even then
            np.ldexp(levels, exponent, out=levels)
    return alphas, DistanceJoins(Merges(parent, rank, levels), stepwise)
