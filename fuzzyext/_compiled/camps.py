"""Large classes that stay apart for long, though the leaves of an index mix them.

Concentric shells do so, and rows that hold -9999 for a missing value. The band's search judges a
leaf by the weight from which all of its points share a class, so it would find nearly every pair
of such leaves in doubt. It is quicker with a new index that keeps these *camps* apart. Nothing
here bears on the result.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from _fuzzyext.graph.forest import Forest
from fuzzyext._model.types import Indices

# The sample is runs of neighbouring positions, each about as long as a leaf.
_RUNS, _RUN = 64, 64
# Weights are tried down a ladder. A camp has most of its points a step lower already, whereas the
# large classes within one cloud arise and join in less than a step.
_STEP, _STEPS, _RIPE = 0.8, 9, 0.8
_WIDESPREAD = 4  # runs; a small clump can reach into two or three
_MIXED = 0.25  # the share of mixed runs from which a new index repays its making
_MOST_CAMPS = 127  # and one for all other points; a kd-tree has the depth for 128
_SMALLEST_CAMP = 16  # points; fewer do not deserve a leaf


def _camps_in_runs(before: Indices, after: Indices) -> NDArray[np.intp] | None:
    """For each run, how many of its classes are in several runs, and hardly grow in a step.

    None if no class is in several runs.
    """
    _, places, classes, sizes = np.unique(
        before.ravel(), return_index=True, return_inverse=True, return_counts=True
    )
    present = np.zeros((_RUNS, len(sizes)), bool)
    present[np.arange(_RUNS)[:, None], classes.reshape(before.shape)] = True
    widespread = present.sum(axis=0) >= _WIDESPREAD
    if not widespread.any():
        return None
    _, later, later_sizes = np.unique(after.ravel(), return_inverse=True, return_counts=True)
    ripe = sizes > _RIPE * later_sizes[later[places]]
    counts: NDArray[np.intp] = present[:, widespread & ripe].sum(axis=1)
    return counts


def camps_of(forest: Forest, names: Indices | None = None) -> NDArray[np.uint8] | None:
    """The camp of each position, or None if leaves seldom mix camps.

    `names` are the positions' numbers in the forest, if those differ.
    """
    size = forest.size if names is None else len(names)
    if size < _RUNS * _RUN:
        return None
    sample = (np.arange(_RUNS)[:, None] * (size // _RUNS) + np.arange(_RUN)).astype(np.int32)
    sample = sample if names is None else names[sample]
    heights = sorted(forest.height_of(run) for run in sample.tolist())
    top = heights[int((1 - _MIXED) * _RUNS)]
    if not 0 < top < np.inf:
        return None
    weights = np.nextafter(top, 0) * _STEP ** np.arange(_STEPS)
    after = forest.classes_at(sample.ravel(), weights[0]).reshape(sample.shape)
    best, most = None, 0
    for weight, lower in pairwise(weights):
        before = forest.classes_at(sample.ravel(), lower).reshape(sample.shape)
        counts, after = _camps_in_runs(before, after), before
        if counts is None:
            break
        if np.mean(counts > 1) >= _MIXED and counts.sum() > most:
            best, most = weight, counts.sum()
    if best is None:
        return None
    names = np.arange(size, dtype=np.int32) if names is None else names
    _, classes, sizes = np.unique(
        forest.classes_at(names, best), return_inverse=True, return_counts=True
    )
    largest = np.argsort(-sizes, kind="stable")[:_MOST_CAMPS]
    largest = largest[sizes[largest] >= _SMALLEST_CAMP]
    camps = np.full(len(sizes), _MOST_CAMPS, np.uint8)
    camps[largest] = np.arange(len(largest))
    return camps[classes]
