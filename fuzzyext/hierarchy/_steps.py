"""A tree of pairs, such as a linkage matrix holds, as a merge list."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.dendrogram import Drawing, Tree
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Indices
from fuzzyext.hierarchy._joins import inverse


def steps_of(tree: Tree) -> Separations:
    """Each merge as a level of its own, in order of height, and on a tie in order of rows.

    A merge below one of its children is lifted to that child's height.
    """
    n, kernels = tree.n_leaves, _backend.active.cuts
    parent, joiners = kernels.joins_of(tree.children, True)
    heights = kernels.lifted(tree.children, tree.heights)
    from_root = heights.argsort(kind="stable")[::-1]
    rank = np.full(n, -1, np.int32)
    rank[joiners[from_root]] = np.arange(n - 1)
    return Separations(Merges(parent, rank, -heights[from_root]), heights.max(initial=0))


def drawing_of(children: Indices) -> Drawing:
    """The leaves from left to right. It is the line of `Joins`, with each left child the host."""
    kernels = _backend.active.cuts
    parent, order = kernels.joins_of(children, False)
    left, right = kernels.joining_sizes(parent, order)
    places = kernels.places(parent, order, left)
    borders = places[order]
    return Drawing(
        places, inverse(places), np.column_stack([borders - left, borders, borders + right])
    )
