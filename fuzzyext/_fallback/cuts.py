"""Views of a merge list."""

import numpy as np

from fuzzyext._types import Floats, Indices, Integers


def coarsen(parent: Indices, rank: Indices, new_rank: Indices) -> None:
    """Renumbers the ranks in place, and mends the parents where levels have become one."""
    for i in range(1, len(parent)):
        rank[i] = new_rank[rank[i]]
        if rank[parent[i]] == rank[i]:
            parent[i] = parent[parent[i]]


def labels(parent: Indices, rank: Indices, level: int) -> Integers:
    """The classes at the level of this number, numbered in order of first appearance."""
    label = np.cumsum(rank < level, dtype=np.int64) - 1
    for i in np.flatnonzero(rank >= level):
        label[i] = label[parent[i]]
    return label


def linkage_rows(parent: Indices, order: Integers) -> Floats:
    """SciPy's linkage matrix, without heights, when objects join their parents in this order."""
    n = len(parent)
    node, size = list(range(n)), [1] * n
    rows = np.zeros((n - 1, 4))
    for step, child in enumerate(order):
        keeper = parent[child]
        size[keeper] += size[child]
        rows[step] = *sorted((node[child], node[keeper])), 0, size[keeper]
        node[keeper] = n + step
    return rows
