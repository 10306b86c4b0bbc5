"""The flips of a tree's branches that give the least sum of distances between neighbouring leaves.

This is the dynamic programme of Bar-Joseph, Gifford and Jaakkola (2001). A *path* passes the leaves
of one node in an order that flips allow, so its two ends lie under different children, and they
tell which node it belongs to. One square table thus holds the shortest path between any two ends.
"""

import math

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.dendrogram import Drawing, Tree
from fuzzyext._model.shapes import entries
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.hierarchy._steps import drawing_of


def optimally_ordered(matrix: Floats, distances: Floats, call: Call) -> Floats:
    """Swaps children in a linkage matrix, given square or condensed distances."""
    tree = Tree.of(matrix)
    n, drawing = tree.n_leaves, drawing_of(tree.children)
    line = drawing.line.astype(np.int64)
    shift = -math.frexp(distances.max())[1]  # so that no sum overflows

    def steps(place: int, places: range) -> Floats:
        with np.errstate(under="ignore"):
            return np.ldexp(
                entries(distances, line[place], line[places.start : places.stop]), shift
            )

    def crossing(a: int, near_a: range, b: int, near_b: range) -> tuple[int, int]:
        """The step from one child to the other, in the shortest path from a to b."""
        if len(near_a) > len(near_b):  # so that the loop is short
            return crossing(b, near_b, a, near_a)[::-1]
        best = (math.inf, a, b)
        for place in near_a:
            lengths = steps(place, near_b) + paths[b, near_b.start : near_b.stop]
            at = int(lengths.argmin())
            best = min(best, (paths.item(a, place) + lengths.item(at), place, near_b[at]))
        return best[1:]

    paths = allocate((n, n), "the table of optimal_ordering", "leave the leaves as they are")
    for place in range(n):
        paths[place, place], paths[place, place + 1 :] = 0, steps(place, range(place + 1, n))
    _backend.active.trees.shortest_paths(paths, tree.children, drawing, call)

    border = drawing.spans.item(-1, 1)
    first, last = divmod(int(paths[:border, border:].argmin()), n - border)
    ends = {n - 2: (first, border + last)}  # of the chosen path of each row, in its direction
    for row in reversed(range(n - 1)):
        first, last = ends.pop(row)
        nodes = tree.children[row].tolist()[:: 1 if first < last else -1]
        matrix[row, :2] = nodes
        exits, entrances = _far_ends(drawing, nodes[0], first), _far_ends(drawing, nodes[1], last)
        exit_, entrance = crossing(first, exits, last, entrances)
        ends[nodes[0] - n], ends[nodes[1] - n] = (first, exit_), (entrance, last)
    return matrix


def _far_ends(drawing: Drawing, node: int, end: int) -> range:
    """The places at which a path of this node can end, if it begins at the place `end`."""
    n = len(drawing.line)
    if node < n:
        return range(end, end + 1)
    start, border, stop = drawing.spans[node - n].tolist()
    return range(border, stop) if end < border else range(start, border)
