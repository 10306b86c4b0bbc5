"""Too few objects have no density, so their classes are a level of the paper's hierarchy."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._suggest import level_by_gap
from fuzzyext.partitioning._merging import too_light

FEW = 30  # distinct objects; textbooks' examples have fewer


def level_labels(
    hierarchy: Hierarchy, found: Neighbours, mass: Floats, wanted: int | None, min_mass: float
) -> Indices:
    """The objects of both are in the order of their rows, and `found` has all of the others."""
    joins = hierarchy._joins

    def is_heavy(labels: Integers) -> np.ndarray:
        return np.bincount(labels, mass) >= min_mass

    if wanted is None:
        cuts = list(hierarchy.labels)
        counts = np.array([is_heavy(labels).sum() for labels in cuts])
        # Many rows that repeat a few values: each value's copies can be a class.
        are_heaps = bool(mass.min() >= 2 and mass.sum() > FEW)
        labels = cuts[level_by_gap(joins.levels, counts, joins.n, finest=are_heaps)]
    else:
        # One join at a time, so that tied joins do not skip a count.
        steps = np.full(joins.n, -1, np.int32)
        steps[joins.order[::-1]] = np.arange(joins.n - 1)
        cuts = [_backend.active.cuts.labels(joins.parent, steps, at) for at in range(joins.n)]
        fitting = [labels for labels in cuts if is_heavy(labels).sum() == wanted]
        if not fitting:
            raise too_light(wanted, min_mass)
        labels = fitting[0]
    placed = is_heavy(labels)[labels]
    for light in np.flatnonzero(~placed):
        others = found.nearest[light]
        labels[light] = labels[others[placed[others]][0]]
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)
