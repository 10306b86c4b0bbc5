"""Linkage matrices, and the weighted distances that trees are fitted to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzyext import _backend
from fuzzyext._input import frames, matrices
from fuzzyext._input.arrays import Numbers, numbers
from fuzzyext._model.dendrogram import Targets, Tree
from fuzzyext._model.shapes import condensed_form, objects_in, square_form
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call


def _refuse_cell(matrix: Numbers, wrong: Any, first_column: int, cause: str) -> None:
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), wrong[0].size)
        value = matrix.values[row, first_column + column]
        where = matrix.cell(4 * row + first_column + column)
        raise ValueError(f"{matrix.name} has {value:.15g} at {where}: {cause}")


def linkage_matrix(data: Any, name: str = "Z", *, negative_heights: bool = False) -> Tree:
    """A SciPy linkage matrix that describes one whole tree. Its heights need not ascend."""
    matrix = numbers(data, name)
    rows = matrix.values
    if rows.ndim != 2 or rows.shape[1] != 4:
        raise ValueError(
            f"{name} must be a linkage matrix, of n - 1 rows and 4 columns; got shape {rows.shape}"
        )
    n = len(rows) + 1
    matrices.check_count(n, name)
    if _backend.active.trees.is_sound(rows):
        return Tree.of(rows)
    # The rest finds the cell at fault.
    matrix.extremes()
    nodes = rows[:, :2]
    _refuse_cell(
        matrix,
        (nodes < 0) | (nodes >= np.arange(n, 2 * n - 1)[:, None]) | (nodes != np.floor(nodes)),
        0,
        f"a child must be a leaf, 0 to {n - 1}, or the node {n} + r made in an earlier row r",
    )
    tree = Tree.of(rows)
    children = tree.children
    if n > 1 and np.bincount(children.ravel()).max() > 1:
        repeated = np.ones(children.shape, bool)
        repeated.flat[np.unique(children, return_index=True)[1]] = False
        _refuse_cell(matrix, repeated, 0, "that node has been merged already")
    sizes = np.concatenate([np.ones(n), rows[:, 3]])
    _refuse_cell(
        matrix,
        rows[:, 3] - sizes[children[:, 0]] != sizes[children[:, 1]],
        3,
        "a node's size must be the sum of its children's sizes",
    )
    if not negative_heights:
        _refuse_cell(matrix, rows[:, 2] < 0, 2, "a height cannot be negative")
    return tree


def is_flat(data: Any) -> bool:
    """Whether the data has one dimension, found without converting it."""
    if hasattr(data, "shape"):
        return len(data.shape) == 1
    return isinstance(data, Sequence) and len(data) > 0 and np.ndim(data[0]) == 0


def unlabelled(data: Any) -> Any:
    """Here a Series is a condensed matrix, not a table of one column."""
    return data.to_numpy() if frames.is_series(data) else data


def symmetric_distances(data: Any, name: str, call: Call) -> Floats:
    return matrices.distances(unlabelled(data), name, call, symmetric=True).values


def _condensed(values: Floats) -> Floats:
    return values if values.ndim == 1 else condensed_form(values)


def _layouts(n: int) -> list[tuple[int, ...]]:
    return [(n, n), (n * (n - 1) // 2,)]


def _weights(data: Any, call: Call) -> Numbers:
    """Square or condensed weights, as condensed ones."""
    matrix = numbers(data, "weights")
    if matrix.values.ndim != 1:
        matrix = matrices.square(data, "weights")
        matrix = matrix._replace(values=matrix.values.copy())
        np.fill_diagonal(matrix.values, 0)  # it weighs no pair, and 1 / d is infinite there
    elif matrix.values.shape not in _layouts(objects_in(matrix.values)):
        raise ValueError(
            f"weights has {matrix.values.size} entries, but needs one for each pair: n(n-1)/2"
        )
    low, high = matrix.extremes()
    if low < 0:
        matrix.refuse(lambda v: v < 0, "a weight cannot be negative")
    if matrix.values.ndim == 2:
        matrices.require_symmetric(matrix, matrix.noise * high, call)
    return matrix._replace(values=_condensed(matrix.values))


def _without_missing(data: Any, weights: Numbers) -> Any:
    """The distances with 0 in place of whatever stands at a zero weight."""
    matrix = numbers(data, "d", keep_float32=True)
    missing, n = weights.values == 0, objects_in(weights.values)
    if matrix.values.shape not in _layouts(n):
        raise ValueError(f"weights is for {n} objects, but d has shape {matrix.values.shape}")
    names = matrix.row_names, weights.row_names
    if names[0] is not None and names[1] is not None and not np.array_equal(names[0], names[1]):
        raise ValueError("d and weights must name the same objects in the same order")
    if not missing.any():
        return data
    if matrix.values.ndim == 2:
        matrices.square(data, "d", keep_float32=True)
        missing = square_form(missing, np.empty((n, n), bool))
    return np.where(missing, 0, matrix.values)


def targets(d: Any, weights: Any, call: Call, tree: Tree | None = None, name: str = "d") -> Targets:
    """Square or condensed distances and weights, for the leaves of `tree` if there is one."""
    if weights is not None:
        matrix = _weights(unlabelled(weights), call)
        d, weights = _without_missing(unlabelled(d), matrix), matrix.values
    distances = symmetric_distances(d, name, call)
    if tree is not None and tree.n_leaves != objects_in(distances):
        raise ValueError(
            f"Z has {tree.n_leaves} leaves, but {name} is for {objects_in(distances)} objects"
        )
    return Targets(_condensed(distances), weights)
