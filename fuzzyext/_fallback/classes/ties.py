"""The graph of ties between objects, and what flows along it."""

import numpy as np

from fuzzyext._model.graphs import Surroundings, Ties, tails_of
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

_LEAST_SLACK = 1e-9
_ONE_SIDED = 0.05
_KEPT, _WHOLE = 3, 1024


def _row_sums(values: Floats) -> Floats:
    """In order, as the compiled back end adds."""
    return np.add.accumulate(values, axis=1)[:, -1]


def survey(distances: Floats, call: Call) -> Surroundings:
    """If all of an object's neighbours are level with the last, they all count."""
    k, radii = distances.shape[1], distances[:, -1]
    inside = (distances < (radii * (1 - _LEAST_SLACK))[:, None]).sum(axis=1, dtype=np.int32)
    lengths = _row_sums(distances) / k
    flatness = np.divide(radii, lengths, np.ones(len(radii)), where=inside > 0) - 1
    return Surroundings(np.where(inside, inside, np.int32(k)), lengths, flatness)


def averaged(values: Floats, nearest: Indices, inside: Indices, steps: int, call: Call) -> Floats:
    """At each step, every value becomes the mean of itself and its neighbours'."""
    counts = np.arange(nearest.shape[1]) < inside[:, None]
    for _ in range(steps):
        values = _row_sums(np.column_stack([values, values[nearest] * counts])) / (inside + 1)
    return values


def tie(found: Neighbours, inside: Indices, call: Call) -> Ties:
    """With the closeness a of one object to another, and b back, their tie is ab + (a + b) / 20.

    Closeness falls linearly to 0 at the last neighbour, and its mean over the neighbours is 1.
    An object's own neighbours come first among its ties, and then the others by row.
    """
    k, closeness = found.nearest.shape[1], []
    for heads, distances, count in zip(found.nearest, found.distances, inside, strict=True):
        slack = np.ones(k) if count == k else distances[-1] - distances[:count]
        values = slack / np.add.accumulate(slack)[-1] * k if count < k else slack
        closeness.append(dict(zip(heads[:count].tolist(), values.tolist(), strict=True)))
    for i in found.order.argsort().tolist():
        for head in list(closeness[i]):
            closeness[head].setdefault(i, 0)
    starts = np.cumsum([0, *map(len, closeness)], dtype=np.int64)
    links = [(j, a, closeness[j][i]) for i, own in enumerate(closeness) for j, a in own.items()]
    ends, a, b = np.array(links).T
    heads, strengths = ends.astype(np.int32), (a * b + _ONE_SIDED * (a + b)).astype(np.float32)
    ranking = np.lexsort((found.order[heads], -strengths, a == 0, tails_of(starts)))
    return Ties(starts, heads, strengths, heads[ranking[starts[:-1]]])


def spread(
    ties: Ties, pull: Floats, labels: Indices, handicaps: Floats, steps: int, call: Call
) -> tuple[Indices, Floats]:
    """At each step, an object's shares in the classes become a mean of those that it is tied to.

    Each counts by the root of the tie times its `pull`. An object keeps its three largest shares,
    in 1,024ths. Gives the class whose share most exceeds its handicap, and that share.
    """
    n, count = len(labels), len(handicaps)
    tails, everyone = tails_of(ties.starts), np.arange(n)[:, None]
    weights = np.sqrt(ties.strengths.astype(np.float64)) * pull[ties.heads]
    classes, shares = labels[:, None], np.full((n, 1), float(_WHOLE))
    for step in range(steps):
        cells = tails[:, None] * count + classes[ties.heads]
        votes = weights[:, None] * shares[ties.heads]
        tallies = np.bincount(cells.ravel(), votes.ravel(), n * count).reshape(n, count)
        parts = np.floor(tallies / tallies.sum(axis=1, keepdims=True) * _WHOLE + 0.5)
        classes = np.lexsort((tallies == 0, -parts))[:, :_KEPT].astype(np.int32)
        shares = parts[everyone, classes]
        shares[shares[:, 1] == 0, 0] = _WHOLE
        call.report(step / steps)
    best = np.where(shares > 0, shares - _WHOLE * handicaps[classes], -np.inf).argmax(axis=1)
    return classes[np.arange(n), best], shares[np.arange(n), best] / _WHOLE
