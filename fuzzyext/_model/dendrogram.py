"""Classification trees and what they are built from, as both back ends take them."""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from fuzzyext._model.shapes import entries, fill_condensed
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate

LARGEST_EXPONENT = 470  # of a number whose square stays finite when summed over all the data

# Given two nodes that are merged, the distances from their union, the next node, to other nodes.
Join = Callable[[int, int, list[int]], Floats]


class Rule(IntEnum):
    """The distance between two classes. _fuzzyext/linkage/updates.pxd has the same codes."""

    SINGLE = 0
    COMPLETE = 1
    AVERAGE = 2
    WEIGHTED = 3
    CENTROID = 4
    MEDIAN = 5
    WARD = 6

    @property
    def uses_centres(self) -> bool:
        return self >= _FIRST_CENTRED

    @property
    def counts_copies(self) -> bool:
        """Whether a class of equal objects differs from one of them."""
        return self in (Rule.AVERAGE, Rule.CENTROID, Rule.WARD)


_FIRST_CENTRED = Rule.CENTROID  # looked up once, since that is slow beside a small call


class Tree(NamedTuple):
    """The leaves are the nodes 0 to n - 1. Row r joins two earlier nodes into node n + r."""

    children: Indices
    heights: Floats

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        """The tree of a valid linkage matrix."""
        return cls(matrix[:, :2].astype(np.int32, order="C"), matrix[:, 2].copy())

    @property
    def n_leaves(self) -> int:
        return len(self.children) + 1

    def parent_rows(self) -> Integers:
        """The row of each row's parent. The last row has none."""
        n = self.n_leaves
        rows = np.empty(2 * n - 2, np.int64)
        rows[self.children] = np.arange(n - 1)[:, None]
        return rows[n:]


class Drawing(NamedTuple):
    """A tree's leaves from left to right, so that each node is a span of places."""

    places: Indices  # of each leaf
    line: Indices  # the leaf at each place
    spans: Indices  # for each row: its first place, that of its right child, and one past its last

    def sizes(self) -> Indices:
        """The number of leaves under each row."""
        return self.spans[:, 2] - self.spans[:, 0]


class Targets(NamedTuple):
    """The condensed distances that a tree should fit. Where a weight is 0, so is the distance."""

    distances: Floats
    weights: Floats | None  # None when all are 1


def class_matrix(*shape: int) -> Floats:
    """Room for distances between classes."""
    advice = "from rows, compiled single, centroid, median and ward linkage need no matrix"
    return allocate(shape, "the matrix of distances", advice)


def ward_distances(distances: Floats, weights: Floats, out: Floats, call: Call) -> Floats:
    """Ward's distances between single objects with weights, condensed. `out` may be the input."""

    def measure(i: int, later: Indices) -> Floats:
        a, b = weights[i], weights[later]
        return entries(distances, i, later) * np.sqrt(2 * a * b / (a + b))

    return fill_condensed(measure, len(weights), out, call)


def squaring_unit(largest: float) -> float:
    """The power of two to multiply distances by before squaring them."""
    return 2.0 ** min(LARGEST_EXPONENT - math.frexp(largest)[1], 1000)
