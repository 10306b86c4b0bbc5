"""Large classes that stay apart for long, though the leaves of an index mix them.

Concentric shells do so, and rows that hold -9999 for a missing value. The band's search judges a
leaf by the weight from which all of its points share a class, so it would find nearly every pair
of such leaves in doubt. It is quicker with a new index that keeps these *camps* apart. Nothing
here bears on the result.
"""

import numpy as np
from numpy.typing import NDArray

from _fuzzyext.graph.forest import Forest
from fuzzyext._model.types import Indices

# The sample is runs of neighbouring positions, each about as long as a leaf.
_RUNS, _RUN = 64, 64
# Weights are tried down a ladder. A camp must last a whole step: the large classes of one cloud
# arise and join within less.
_STEP, _STEPS = 0.8, 9
_MIXED = 0.25  # the share of mixed runs from which a new index repays its making
_MOST_CAMPS = 127  # and one for all other points; a kd-tree has the depth for 128
_SMALLEST_CAMP = 16  # points; fewer do not deserve a leaf


def _by_run(classes: Indices) -> tuple[Indices, NDArray[np.bool_]]:
    """Sorts each run, and marks the first point of each class in it."""
    classes = np.sort(classes, axis=1)
    return classes, np.diff(classes, axis=1, prepend=-1) != 0


def _camps_in_runs(before: Indices, after: Indices) -> Indices:
    """How many classes each run has after a step, of those that were in several runs before it."""
    classes, firsts = _by_run(before)
    names, runs = np.unique(classes[firsts], return_counts=True)
    widespread = runs[names.searchsorted(before)] > 1
    counts: Indices = _by_run(np.where(widespread, after, -1))[1].sum(axis=1)
    return counts


def camps_of(forest: Forest, names: Indices) -> NDArray[np.uint8] | None:
    """The camp of each position, given its name in the forest; None if leaves seldom mix camps."""
    if len(names) < _RUNS * _RUN:
        return None
    starts = np.arange(_RUNS) * (len(names) // _RUNS)
    sample = names[starts[:, None] + np.arange(_RUN)]
    heights = sorted(forest.height_of(run) for run in sample.tolist())
    top = heights[int((1 - _MIXED) * _RUNS)]
    if not 0 < top < np.inf:
        return None
    weights = np.nextafter(top, 0) * _STEP ** np.arange(_STEPS)
    after = forest.classes_at(sample.ravel(), weights[0]).reshape(sample.shape)
    best, most = None, 0
    for weight, lower in zip(weights, weights[1:], strict=False):
        before = forest.classes_at(sample.ravel(), lower).reshape(sample.shape)
        counts, after = _camps_in_runs(before, after), before
        if np.mean(counts > 1) >= _MIXED and counts.sum() > most:
            best, most = weight, counts.sum()
    if best is None:
        return None
    _, classes, sizes = np.unique(
        forest.classes_at(names, best), return_inverse=True, return_counts=True
    )
    largest = np.argsort(-sizes, kind="stable")[:_MOST_CAMPS]
    largest = largest[sizes[largest] >= _SMALLEST_CAMP]
    camps = np.full(len(sizes), _MOST_CAMPS, np.uint8)
    camps[largest] = np.arange(len(largest))
    return camps[classes]
