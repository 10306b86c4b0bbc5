"""The cure for chaining: a given number of classes, each cut at its own level.

Near the root, a hierarchy splits off stray objects long before it parts its real groups. A class
counts here if it is large, or else far from the rest for its own spread; docs/guide.md has the rule.
"""

import numpy as np

from fuzzyext import _backend
from fuzzyext._types import Indices, Integers
from fuzzyext.hierarchy._joins import Joins


def _peaks(joins: Joins, count: int) -> Indices:
    """An object of each of the weightiest branches. On a tie the coarser branch wins."""
    heights = (1 - joins.levels) / (1 - joins.levels[0])
    apart = joins.counts[-1] - 1  # the last joins; those before them are of equal objects
    usual = float((np.diff(joins.counts) * heights[:-1]).sum() / apart)
    weights, peaks = _backend.active.cuts.branches(
        joins.parent, joins.rank, joins.order, heights, usual
    )
    weights, peaks = weights[-apart - 1 :], peaks[-apart - 1 :]
    least = np.partition(weights, -count)[-count]
    heavy = np.flatnonzero(weights >= least)
    return peaks[heavy[np.argsort(weights[heavy], kind="stable")[-count:]]]


def core_labels(joins: Joins, count: int) -> Integers:
    """Around each peak, the largest class that holds no other peak; -1 for the other objects."""
    count = min(count, joins.counts[-1])
    if count == 1:
        return np.zeros(joins.n, np.int64)
    peaks = np.sort(joins.places[_peaks(joins, count)])
    # links[p] is the last level at which the objects at places p - 1 and p share a class.
    links = np.append(joins.rank[joins.line], np.int32(-1))
    stretches = np.split(links, peaks + 1)
    cores = []
    for peak, before, after in zip(peaks, stretches, stretches[1:], strict=False):
        shared = max(before.min(), after.min())
        start, end = peak - (before[::-1] <= shared).argmax(), peak + (after <= shared).argmax()
        cores.append(joins.line[start : end + 1])
    labels = np.full(joins.n, -1, np.int64)
    for label, core in enumerate(sorted(cores, key=lambda core: core[0])):
        labels[core] = label
    return labels
