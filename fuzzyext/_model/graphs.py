"""The graphs from which `partition` finds its classes, as both back ends take them.

_fuzzyext/classes/graphs.pxd has the same records and codes.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Floats, Indices, Integers

# The first six fields are sums over the members.
CLASS = np.dtype(
    [
        ("count", "f8"),  # of distinct objects
        ("mass", "f8"),
        ("volume", "f8"),  # of the members' ties, to anyone
        ("sharp", "f8"),  # the square of `Vertices.sharp`
        ("broad", "f8"),  # likewise
        ("flatness", "f8"),
        ("first", "f8"),  # the lowest row, which breaks draws
    ]
)
# Sums over the ties between two classes. Each border is listed from both sides.
BORDER = np.dtype(
    [
        ("ties", "f8"),
        ("sharp", "f8"),  # each tie times `Vertices.sharp` at both of its ends
        ("broad", "f8"),  # likewise
        ("bridges", "f4"),  # the nearness of the best bridge, up to 1; 0 if there is none
        ("head", "i4"),  # the other class
    ]
)


class Ties(NamedTuple):
    """A symmetric graph of the distinct objects: i's ties are from starts[i] to starts[i + 1]."""

    starts: Integers
    heads: Indices
    strengths: NDArray[np.float32]
    favourites: Indices  # the head of each object's strongest tie


class Surroundings(NamedTuple):
    """What each object's distances to its neighbours tell."""

    inside: Indices  # how many of its neighbours count: those nearer than the last
    lengths: Floats  # their mean distance, with the last's too
    flatness: Floats  # about 1 / the dimension of the data there


class Vertices(NamedTuple):
    """What each distinct object adds to its class."""

    copies: Floats  # the distinct objects that it counts for: 1, unless it is heavy and far off
    mass: Floats
    sharp: Floats  # its length to the power -3, which grows with the density
    broad: Floats  # the same of a length that is averaged over a wide neighbourhood
    flatness: Floats
    rows: Indices


class Graph(NamedTuple):
    """Classes, and for class i the borders from starts[i] to starts[i + 1]."""

    classes: NDArray[Any]
    starts: Integers
    borders: NDArray[Any]


class Choices(NamedTuple):
    """For each class."""

    partners: Indices  # -1 if it may merge with none
    costs: Floats
    sizes: Floats  # its count and its first row, which are slow to read from the records
    firsts: Floats


class Order(IntEnum):
    """Which classes may merge, and which first."""

    ALIKE = 0  # those that the evidence does not part, the best tied first
    DOUBTFUL = 1  # any, the smallest and least distinct first


class Setting(NamedTuple):
    """What the evidence depends on, beside the two classes."""

    objects: float  # the count of all classes together
    neighbours: int
    apart: float = 0  # from 0 to 1: how much of the data is cut off from the rest
    min_mass: float = 0  # a class below it is light
    lights: int = 0  # how many of a pair must be light for it to merge


class Bars(NamedTuple):
    """The constants of the evidence. docs/method.md has the formula, and how they were chosen."""

    surface: float = 2.1  # how fast a cut through one cloud may thin as the cloud grows
    reach: float = 8  # a class of 1 / this of a neighbourhood is all surface
    step: float = 2.6  # the worth of a longer sharp length at the border, beside a neck
    crack: float = 0.2  # the same of a lower sharp density, which counts more in larger classes
    valley: float = 6  # the worth of a lower broad density
    ripple: float = 0.5  # the drop that chance leaves in it along a line; less in more dimensions
    wide_start: float = 0.7  # what a valley must make up, to count as much as a neck
    allowance: float = 0.9  # the drop that is passed over where the data has outright gaps
    least_flatness: float = 0.02  # no data is taken to have over 50 dimensions
    # The bar that the evidence must pass.
    start: float = 0.4
    chance: float = 5.4  # small classes are many, so chance parts some of them
    relief: float = 4.3  # but where many classes stand, one more is no surprise
    scant: float = 0.35  # for a class that does not fill a neighbourhood
    credit: float = 0.6  # a given count vouches for some splits


BARS = Bars()


def tails_of(starts: Integers) -> Indices:
    """The owner of each tie or border."""
    return np.arange(len(starts) - 1, dtype=np.int32).repeat(np.diff(starts))


def rounded(values: Floats) -> Floats:
    """To 24 bits, so that values which differ only by the order of a sum make a draw."""
    bits = np.ascontiguousarray(values, np.float64).view(np.int64)
    return ((bits + (1 << 28)) >> 29 << 29).view(np.float64)
