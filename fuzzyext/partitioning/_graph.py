"""From each object's neighbours to the graph of ties, with a density at each object."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.graphs import Ties, Vertices, rounded
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

MOST_NEIGHBOURS = 16  # with fewer, chance gaps break curves; with more, narrow gaps are bridged
_NEIGHBOURS_PER_ROOT = 0.9  # so that small data can have classes of about √n objects
_AVERAGING_STEPS = 16  # a broad length takes in about a hundred objects in the plane
_LENGTH_RANGE = 1e12  # around the usual length, which keeps the sixth powers finite
_FAR = 2  # an object is off on its own if its length is this many times its favourite's


class Network(NamedTuple):
    """The distinct objects, by position."""

    ties: Ties
    vertices: Vertices
    lengths: Floats  # the mean distance to the neighbours
    neighbours: int

    def neighbourhoods_across(self, objects: float) -> float:
        """How many usual lengths a cloud of so many objects measures, in the data's dimension."""
        flatness = min(self.vertices.flatness.mean(), 1)
        return rounded(np.array((objects / self.neighbours) ** flatness)).item()

    def breadth(self) -> float:
        """Of all objects, if they were one cloud."""
        return _usual(self.lengths) * self.neighbourhoods_across(len(self.lengths))


def network_of(found: Neighbours, mass: Floats, call: Call) -> Network:
    kernels = _backend.active.classes
    k = min(int(_NEIGHBOURS_PER_ROOT * math.sqrt(len(mass))), MOST_NEIGHBOURS)
    nearest = np.ascontiguousarray(found.nearest[:, :k])
    distances = np.ascontiguousarray(found.distances[:, :k])
    inside, lengths, flatness = kernels.survey(distances, call)
    ties = kernels.tie(found._replace(nearest=nearest, distances=distances), inside, call)

    relative, copies = lengths / _usual(lengths), np.ones(len(mass))
    np.clip(relative, 1 / _LENGTH_RANGE, _LENGTH_RANGE, out=relative)
    if mass.min() < mass.max():
        weights = np.clip(mass / _usual(mass), 1 / _LENGTH_RANGE, _LENGTH_RANGE)
        # A heavy object far from the others stands for a tight class, though it has no ties within.
        is_clump = (weights >= k / 2) & (relative > _FAR * relative[ties.favourites])
        copies[is_clump] = np.minimum(weights[is_clump], len(mass))
        # Twice the mass is as dense as twice the objects would be, at a shorter length.
        nearby = kernels.averaged(weights, nearest, inside, 1, call)
        relative *= rounded(nearby ** -min(rounded(flatness.mean()).item(), 1))
    broad = kernels.averaged(relative, nearest, inside, _AVERAGING_STEPS, call)
    vertices = Vertices(copies, mass, _density(relative), _density(broad), flatness, found.order)
    return Network(ties, vertices, lengths, k)


def _usual(values: Floats) -> float:
    """A middle one of the positive values, in any order and at the cost of one selection."""
    positive = values if values.min() > 0 else values[values > 0]
    return np.partition(positive, len(positive) // 2)[len(positive) // 2] if positive.size else 1


def _density(lengths: Floats) -> Floats:
    cubes = lengths * lengths
    cubes *= lengths
    return np.reciprocal(cubes, out=cubes)
