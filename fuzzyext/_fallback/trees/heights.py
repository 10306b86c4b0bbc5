"""The heights of a given shape: reading them, judging them and fitting them."""

import numpy as np

from fuzzyext._model.dendrogram import Drawing, Targets
from fuzzyext._model.shapes import condensed_form
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call


def is_sound(rows: Floats) -> bool:
    """Whether each row of a linkage matrix joins two unmerged nodes, at a finite height from 0."""
    n = len(rows) + 1
    unmerged = dict.fromkeys(range(n), 1)
    for row, (left, right, height, size) in enumerate(rows.tolist()):
        sizes = unmerged.pop(left, 0), unmerged.pop(right, 0)
        if 0 in sizes or size != sum(sizes) or not 0 <= height < np.inf:
            return False
        unmerged[n + row] = size
    return True


def members_of(children: Indices) -> list[list[int]]:
    """The leaves under each node."""
    members = [[leaf] for leaf in range(len(children) + 1)]
    for left, right in children.tolist():
        members.append(members[left] + members[right])
    return members


def _meetings(drawing: Drawing) -> Integers:
    """For each pair of leaves, condensed, the row that first merges them."""
    line = drawing.line
    rows = np.zeros((len(line), len(line)))
    for row, (start, border, stop) in enumerate(drawing.spans.tolist()):
        rows[np.ix_(line[start:border], line[border:stop])] = row
    return condensed_form(rows + rows.T).astype(np.int64)


def cophenet(drawing: Drawing, heights: Floats, out: Floats, call: Call) -> None:
    """Fills `out` with the condensed tree distances."""
    out[:] = heights[_meetings(drawing)]


def loss(drawing: Drawing, heights: Floats, targets: Targets, call: Call) -> float:
    """The criterion J, which may overflow."""
    errors = heights[_meetings(drawing)] - targets.distances
    with np.errstate(over="ignore"):
        return float(((1 if targets.weights is None else targets.weights) * errors * errors).sum())


def node_sums(drawing: Drawing, targets: Targets, call: Call) -> Floats:
    """For each row, the sums of weights and of weighted distances over the pairs that it merges."""
    weights = np.ones_like(targets.distances) if targets.weights is None else targets.weights
    sums = np.zeros((len(drawing.spans), 2))
    np.add.at(sums, _meetings(drawing), np.column_stack([weights, weights * targets.distances]))
    return sums


def isotonic_heights(children: Indices, sums: Floats) -> Floats:
    """The heights that minimise J with no child above its parent, the lowest if there is a choice.

    From the leaves up, a node pools with the highest block of nodes below it while that is higher.
    """
    n = len(children) + 1
    heights = np.zeros(2 * n - 1)
    blocks: dict[int, list[tuple[float, float, float, list[int]]]] = {leaf: [] for leaf in range(n)}
    for row, (left, right) in enumerate(children.tolist()):
        below = blocks[n + row] = sorted(blocks.pop(left) + blocks.pop(right))
        (weight, total), nodes = sums[row].tolist(), [n + row]
        if weight > 0:
            while below and below[-1][0] > total / weight:
                _, more_weight, more_total, more_nodes = below.pop()
                weight, total, nodes = weight + more_weight, total + more_total, nodes + more_nodes
            below.append((total / weight, weight, total, nodes))
            heights[nodes] = total / weight
    for row in np.flatnonzero(sums[:, 0] == 0).tolist():
        heights[n + row] = heights[children[row]].max()
    return heights[n:]
