"""What a tree says: its distances, its classes, and whether its levels are in order."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.options import whole_number
from fuzzyext._input.trees import linkage_matrix, targets
from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate
from fuzzyext.hierarchy._steps import drawing_of, steps_of

_BLOCK = 1 << 14  # products at a time, which stay in cache


@overload
def cophenet(
    Z: ArrayLike, Y: None = None, *, n_jobs: int | None = None, progress: Progress = None
) -> Floats: ...
@overload
def cophenet(
    Z: ArrayLike, Y: ArrayLike, *, n_jobs: int | None = None, progress: Progress = None
) -> tuple[float, Floats]: ...
def cophenet(
    Z: ArrayLike,
    Y: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats | tuple[float, Floats]:
    """The condensed tree distances: for each pair, the height at which it is first merged.

    Given distances Y, returns their correlation with the tree distances first, as SciPy does.
    """
    tree = linkage_matrix(Z)
    n = tree.n_leaves
    with Call(n_jobs, progress) as call:
        given = None if Y is None else targets(Y, None, call, tree, "Y").distances
        advice = "cut_tree gives classes without it"
        distances = allocate((n * (n - 1) // 2,), "the matrix of tree distances", advice)
        _backend.active.trees.cophenet(drawing_of(tree.children), tree.heights, distances, call)
    return distances if given is None else (_correlation(given, distances), distances)


def _correlation(x: Floats, y: Floats) -> float:
    """NaN when either is constant."""
    if x.size == 0 or x.min() == x.max() or y.min() == y.max():
        return math.nan
    x, y = _centred(x), _centred(y)
    return min(max(_dot(x, y) / math.sqrt(_dot(x, x) * _dot(y, y)), -1.0), 1.0)


def _dot(x: Floats, y: Floats) -> float:
    """Not by BLAS, whose order of summing depends on the processor and on its threads."""
    return math.fsum(
        (x[at : at + _BLOCK] * y[at : at + _BLOCK]).sum() for at in range(0, len(x), _BLOCK)
    )


def _centred(values: Floats) -> Floats:
    result = values - values.min()
    result /= result.max()
    result -= result.mean()
    return result


def cut_tree(
    Z: ArrayLike,
    *,
    n_clusters: int | Sequence[int] | None = None,
    height: float | Sequence[float] | None = None,
) -> Integers:
    """Each object's class, numbered from 0 in order of first appearance.

    `height` makes every merge that, with all merges under it, is at or below that height.
    `n_clusters` makes them in that order, and tied ones in the order of Z's rows, until exactly
    that many classes are left. Several counts or heights give one column each.
    """
    if (n_clusters is None) == (height is None):
        raise ValueError("give exactly one of n_clusters and height")
    tree = linkage_matrix(Z)
    n = tree.n_leaves
    wanted: Any = height if n_clusters is None else n_clusters
    several = np.ndim(wanted) > 0
    cuts = list(wanted) if several else [wanted]
    parent, rank, values = steps_of(tree).merges
    if n_clusters is None:
        steps_undone = [int(values.searchsorted(-_checked_height(cut))) for cut in cuts]
    else:
        steps_undone = [whole_number("n_clusters", cut, 1, n) - 1 for cut in cuts]
    labels = allocate((len(cuts), n), "the table of labels", "ask for fewer cuts", np.int64)
    for row, undone in zip(labels, steps_undone, strict=True):
        row[:] = _backend.active.cuts.labels(parent, rank, undone)
    return labels.T if several else labels[0]


def _checked_height(height: object) -> float:
    if not isinstance(height, Real) or not float(height) >= 0:
        raise ValueError(f"height must be a number from 0 up; got {height!r}")
    return float(height)


class LevelViolation(NamedTuple):
    """A node that breaks one of the level conditions. Row r of Z is node n + r."""

    node: int
    condition: int
    message: str

    def __str__(self) -> str:
        return self.message


def check_levels(Z: ArrayLike) -> list[LevelViolation]:
    """Every breach of the conditions under which a tree's levels are an ultrametric.

    They are: (1) leaves have level 0, as they do in every linkage matrix; (2) other nodes have a
    positive level; (3) each lies strictly below its parent. The list is in order of nodes, and
    empty for a sound tree.
    """
    tree = linkage_matrix(Z, negative_heights=True)
    n, heights, parent_row = tree.n_leaves, tree.heights, tree.parent_rows()

    def violation(row: int, condition: int, cause: str) -> LevelViolation:
        message = f"node {n + row} (row {row}) has level {heights[row]}, which is not {cause}"
        return LevelViolation(n + row, condition, message)

    found = [violation(row, 2, "positive") for row in np.flatnonzero(heights <= 0).tolist()]
    for row in np.flatnonzero(heights[:-1] >= heights[parent_row]).tolist():
        above = parent_row[row]
        found.append(violation(row, 3, f"below {heights[above]} of its parent, node {n + above}"))
    return sorted(found)
