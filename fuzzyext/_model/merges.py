"""The form in which every algorithm returns a hierarchy."""

from typing import NamedTuple

from fuzzyext._model.types import Floats, Indices


class Merges(NamedTuple):
    """Object i > 0 shares a class with object parent[i] < i at every level up to values[rank[i]].

    Above that level, i is the first object of its class; at it, parent[i] is. Object 0 is always
    the first of its class: its parent is 0 and its rank -1. `values` ascends.
    """

    parent: Indices
    rank: Indices
    values: Floats


class Separations(NamedTuple):
    """A hierarchy of distances: α = 1 - distance / largest.

    That formula rounds, so the distances themselves are kept. The values of `merges` are minus the
    distances, and thus ascend like any others.
    """

    merges: Merges
    largest: float
    relative: bool = False  # whether each distance is divided already, by its own row's largest
