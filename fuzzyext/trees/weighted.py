"""Trees of objects that have weights. A back end sees only weights above 0 and up to 1."""

import math
from collections.abc import Callable

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.dendrogram import Rule, Tree, class_matrix
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import entries, fill_condensed
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call

Build = Callable[[Points | Floats, Rule, Floats | None, Call], Floats]

# Ward's costs are squares times weights, and must not underflow. A share of the greatest weight
# that is raised to this moves a height by less than 1e-30 of a distance.
_LEAST_WARD_WEIGHT = 2.0**-200


def weighted_tree(
    source: Points | Floats, rule: Rule, weights: Floats, build: Build, call: Call
) -> Floats:
    """What `build` gives for the objects of positive weight, with the others attached to it."""
    kept, idle = np.flatnonzero(weights), np.flatnonzero(weights == 0)
    nearest: Indices | Integers = idle
    if len(idle):
        source, nearest = _split(source, kept, idle, Call(call.threads))
    # A power of four, so that Ward's heights change by exactly its root.
    root = (math.frexp(weights.max())[1] + 1) // 2
    with np.errstate(under="ignore"):
        shares = np.ldexp(weights[kept], -2 * root)
    shares = np.maximum(shares, _LEAST_WARD_WEIGHT if rule == Rule.WARD else math.ulp(0))
    children, heights = Tree.of(build(source, rule, shares if rule.counts_copies else None, call))
    if rule == Rule.WARD:
        with np.errstate(over="ignore", under="ignore"):
            heights = np.ldexp(heights, root)

    # Written anew, since the last column must count leaves and not weights.
    parent, joiners = _backend.active.cuts.joins_of(children, True)
    return _backend.active.cuts.linkage_rows(
        np.append(kept[nearest], kept[parent[joiners]]).astype(np.int32),
        np.append(idle, kept[joiners]).astype(np.int32),
        np.append(np.zeros(len(idle)), heights),
    )


def _split(
    source: Points | Floats, kept: Integers, idle: Integers, call: Call
) -> tuple[Points | Floats, Indices | Integers]:
    """The kept objects alone, and the nearest of them to each idle one."""
    if isinstance(source, Points):
        points = source.take(kept)
        nearest, _ = _backend.active.neighbours.of_queries(source.take(idle), points, 1, call)
        return points, nearest[:, 0]
    n = len(kept)
    room = class_matrix(n * (n - 1) // 2)
    distances = fill_condensed(
        lambda i, later: entries(source, kept[i], kept[later]), n, room, call
    )
    return distances, np.array([entries(source, i, kept).argmin() for i in idle])
