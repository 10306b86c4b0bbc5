"""How firmly an object belongs: by the votes for its class, and by how near its neighbours are."""

from itertools import pairwise

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call

_TUKEY = 3  # quartile ranges above the third quartile: Tukey's fence for far outliers
_LEAST_FENCE = 1.75  # times the median; a lattice has no spread, and its corners stay within this
_TINY, _HUGE = 1e-300, 1e30
_BELOW_ONE = 1 - 1e-9


def fences_of(labels: Indices, lengths: Floats, count: int) -> Floats:
    """For each class, the length beyond which an object is a stray."""
    narrow = labels.astype(np.min_scalar_type(count))  # which NumPy sorts in linear time
    by_class = lengths[narrow.argsort(kind="stable")] if count > 1 else lengths.copy()
    quartiles = np.empty((count, 3))
    for label, (start, stop) in enumerate(pairwise([0, *np.bincount(labels).cumsum().tolist()])):
        members, last = by_class[start:stop], stop - start - 1
        members.sort()
        quartiles[label] = members[[last // 4, (last + 1) // 2, last - last // 4]]
    low, middle, high = quartiles.T
    return np.maximum(np.maximum(high + _TUKEY * (high - low), _LEAST_FENCE * middle), _TINY)


def firmness_of(fences: Floats, counts: Integers, neighbours: int) -> Floats:
    """The most strength that each class gives. Tiny classes and thin ones are often noise.

    A class gets about half with half a neighbourhood of members, or if it is far thinner than the
    class of the middle object.
    """
    by_fence = fences.argsort()
    usual = fences[by_fence[counts[by_fence].cumsum().searchsorted(counts.sum() / 2)]]
    thickness = (1 + typicality(fences / 2, usual)) / 2
    return thickness * counts / (counts + (neighbours - 1) / 2)


def typicality(lengths: Floats, fences: Floats | float) -> Floats:
    """Near 1 in the thick of a class, ½ at its fence, and on down to 0."""
    with np.errstate(over="ignore"):
        ratios = np.minimum(lengths / fences, _HUGE)
    ratios *= ratios
    ratios *= ratios
    ratios += 1
    return np.reciprocal(ratios, out=ratios)


def vote(classes: Integers, distances: Floats, call: Call) -> tuple[Integers, Floats, Floats]:
    """For new objects, from their neighbours' classes: the winner, its share, and the length."""
    inside, lengths, _ = _backend.active.classes.survey(distances, call)
    winners, shares, k = classes[:, 0].copy(), np.ones(len(classes)), distances.shape[1]
    split = np.flatnonzero((classes != winners[:, None]).any(axis=1))  # the rest need no count
    classes, distances, inside = classes[split], distances[split], inside[split, None]
    closeness = np.where(inside == k, 1, distances[:, -1:] - distances) * (np.arange(k) < inside)
    tallies = np.zeros(distances.shape)  # for each neighbour, the closeness of its whole class
    for j in range(k):
        tallies += closeness[:, j, None] * (classes == classes[:, j, None])
    best = np.arange(len(split)), tallies.argmax(axis=1)
    winners[split] = classes[best]
    shares[split] = np.minimum(tallies[best] / closeness.sum(axis=1), 1)
    return winners, shares, lengths


def fill_degrees(gaps: Floats, labels: Integers, strength: Floats, lengths: Floats) -> None:
    """Turns the distance to each class's nearest member into the degree in that class.

    The object's own class has its strength. Another falls off with the way that is left to it
    from the nearest class, in units of the object's own length.
    """
    own = np.arange(len(labels)), labels
    gaps -= gaps.min(axis=1, keepdims=True)
    with np.errstate(over="ignore"):
        gaps /= np.maximum(lengths, _TINY)[:, None]
    np.minimum(gaps, _HUGE, out=gaps)
    gaps += 1
    gaps *= gaps
    np.divide(strength[:, None] * _BELOW_ONE, gaps, out=gaps)
    gaps[own] = strength
