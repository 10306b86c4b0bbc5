"""The least-squares criterion J, and the heights and shapes that minimise it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.options import whole_number
from fuzzyext._input.trees import linkage_matrix, targets
from fuzzyext._model.dendrogram import Targets, Tree
from fuzzyext._model.merges import Merges
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.hierarchy._joins import Joins
from fuzzyext.hierarchy._steps import drawing_of, steps_of
from fuzzyext.trees.search import best_tree, with_best_heights

_SAFE_EXPONENT = 200  # within it, a sum of weighted squares stays in range


def tree_loss(
    Z: ArrayLike,
    d: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> float:
    """J, the sum over pairs of weight · (tree distance - d)².

    `d` and `weights` are condensed or square. A zero weight marks a missing distance: whatever `d`
    holds there, NaN included, is ignored.
    """
    tree = linkage_matrix(Z)
    with Call(n_jobs, progress) as call:
        given = targets(d, weights, call, tree)
        loss = _backend.active.trees.loss(drawing_of(tree.children), tree.heights, given, call)
    if loss == math.inf:
        raise ValueError("the loss overflows float64: rescale the distances or the weights")
    return loss


def fit_levels(
    Z: ArrayLike,
    d: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats:
    """Z with the heights that minimise `tree_loss`, no child above its parent.

    The rows keep their order, so the new heights need not ascend. A node at which only missing
    distances meet is put halfway between its higher child and its parent.
    """
    tree = linkage_matrix(Z)
    with Call(n_jobs, progress) as call:
        scaled, exponent = _in_safe_units(targets(d, weights, call, tree))
        drawing = drawing_of(tree.children)
        fitted = with_best_heights(tree.children, drawing, scaled, call)
        return np.column_stack([*_in_user_units(fitted, exponent), drawing.sizes()])


def fit_tree(
    d: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Floats:
    """A linkage matrix found by minimising `tree_loss` over shapes and levels.

    The search starts from average linkage and never ends above it. The problem is NP-hard, so
    another `seed` may find a better tree; the same seed finds the same one.
    """
    generator = np.random.default_rng(whole_number("seed", seed, 0))
    with Call(n_jobs, progress) as call:
        scaled, exponent = _in_safe_units(targets(d, weights, call.stage(0)))
        if scaled.distances.size == 0:
            return np.empty((0, 4))
        tree = _in_user_units(best_tree(scaled, generator, call), exponent)
        parent, rank, values = steps_of(tree).merges
        return Joins(Merges(parent, rank, np.append(values, 0))).linkage_matrix()


def _scaled(values: Floats) -> tuple[Floats, int]:
    exponent = math.frexp(values.max(initial=0))[1]
    if abs(exponent) < _SAFE_EXPONENT:
        return values, 0
    return np.ldexp(values, -exponent), exponent


def _in_safe_units(given: Targets) -> tuple[Targets, int]:
    """The same problem in other units, and the power of two that brings heights back."""
    distances, exponent = _scaled(given.distances)
    weights = given.weights
    if weights is not None:
        if weights.size and not weights.any():
            raise ValueError("all weights are 0, so there is no distance to fit")
        weights = _scaled(weights)[0]
    return Targets(distances, weights), exponent


def _in_user_units(tree: Tree, exponent: int) -> Tree:
    return Tree(tree.children, np.ldexp(tree.heights, exponent))
