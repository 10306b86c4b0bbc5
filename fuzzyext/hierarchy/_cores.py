"""The cure for chaining: a given number of classes, each cut at its own level.

Near the root, a hierarchy splits off stray objects long before it parts its real groups. A class
counts here if it is large, or else far from the rest for its own spread. docs/guide.md has more.
"""

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy._joins import Joins

_LAST_STEPS = 1000


def _greatest(weights: Floats, count: int) -> Integers:
    """The places of the greatest weights, in order. On a tie the later wins."""
    bar = np.sort(weights[-max(count, _LAST_STEPS) :])[-count]  # spares sorting them all
    places = np.flatnonzero(weights >= bar)
    return np.sort(places[np.argsort(weights[places], kind="stable")[-count:]])


def core_labels(joins: Joins, count: int) -> Integers:
    """On each of the weightiest branches, the largest class clear of the others; -1 elsewhere."""
    distinct = joins.counts[-1]
    count = min(count, distinct)
    if count == 1:
        return np.zeros(joins.n, np.int64)
    kernels = _backend.active.cuts
    heights = (1 - joins.levels) / (1 - joins.levels[0])
    usual = float((np.diff(joins.counts) * heights[:-1]).sum() / (distinct - 1))
    weights, peaks = kernels.branches(joins.parent, joins.rank, joins.order, heights, usual)
    equal = joins.n - distinct  # these first steps join equal objects, which are never parted
    steps = equal + _greatest(weights[equal:], count - 1)
    # The two branches of a chosen join are chosen too, and each ends at its first such join.
    chosen, first = np.unique(peaks[steps], return_index=True)
    levels = joins.rank[joins.order[steps[first // 2]]] + 1
    return kernels.cores(joins.parent, joins.rank, chosen, levels)
