"""The shortest paths through the leaves of each node. fuzzyext/trees/ordering.py explains them."""

import numpy as np

from fuzzyext._model.dendrogram import Drawing
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call


def shortest_paths(table: Floats, children: Indices, drawing: Drawing, call: Call) -> None:
    """Turns the distances between places, above the diagonal, into the lengths of paths."""
    n = len(table)

    def within(node: int, places: slice) -> Floats:
        """The lengths of a node's own paths, and infinity between ends that it has none for."""
        lengths = table[places, places].copy()
        if node >= n:
            border = drawing.spans[node - n, 1] - places.start
            lengths[:border, :border] = lengths[border:, border:] = np.inf
        return lengths

    for row, (start, border, stop) in enumerate(drawing.spans.tolist()):
        left, right = slice(start, border), slice(border, stop)
        lengths = _min_plus(within(children[row, 0], left), table[left, right])
        table[left, right] = _min_plus(lengths, within(children[row, 1], right))
        table[right, left] = table[left, right].T
        call.report(row / n)


def _min_plus(a: Floats, b: Floats) -> Floats:
    return np.array([(row[:, None] + b).min(axis=0) for row in a])
