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


def joining_order(rank: Indices) -> Indices:
    """The objects but the first, in the order that they join their parents: finest level first."""
    return np.argsort(-rank, kind="stable")[:-1].astype(np.int32)


def joining_sizes(parent: Indices, order: Indices) -> Indices:
    """Two rows: at each step, the size of the parent's class and of the class that joins it."""
    size = np.ones(len(parent), np.int32)
    sides = np.empty((2, len(order)), np.int32)
    for step, child in enumerate(order):
        sides[:, step] = size[parent[child]], size[child]
        size[parent[child]] += size[child]
    return sides


def places(parent: Indices, order: Indices, host_sizes: Indices) -> Indices:
    """Each object's place in a line where every joining class stands right after its host."""
    place = np.zeros(len(parent), np.int32)
    for child, host_size in zip(order[::-1], host_sizes[::-1], strict=True):
        place[child] = place[parent[child]] + host_size
    return place


def linkage_rows(parent: Indices, order: Indices) -> Floats:
    """SciPy's linkage matrix, without heights, when objects join their parents in this order."""
    n = len(parent)
    node, size = list(range(n)), [1] * n
    rows = np.zeros((n - 1, 4))
    for step, child in enumerate(order):
        host = parent[child]
        size[host] += size[child]
        rows[step] = *sorted((node[child], node[host])), 0, size[host]
        node[host] = n + step
    return rows


def scatters(
    rows: Floats, parent: Indices, order: Indices, stops: Indices, min_size: int
) -> Floats:
    """Three rows that describe the objects in classes of `min_size` or more, after each of these
    ascending numbers of steps: their number, and their sums of squares within classes and in all.

    `rows` may be overwritten.
    """
    first = np.arange(len(rows))
    out = np.empty((3, len(stops)))
    for at, stop in enumerate(stops):
        for child in np.sort(order[:stop]):
            first[child] = first[parent[child]]
        large = np.bincount(first) >= min_size
        classes = [rows[first == head] for head in np.flatnonzero(large)]
        kept = rows[large[first]]
        out[:, at] = len(kept), sum(map(_scatter, classes)), _scatter(kept)
    return out


def _scatter(rows: Floats) -> float:
    return len(rows) * (rows - rows[0]).var(axis=0).sum()


def branches(
    parent: Indices, rank: Indices, order: Indices, heights: Floats, usual: float
) -> tuple[Floats, Indices]:
    """The weight and one object of the branch that ends at each step, then of the one left over.

    A class made by j joins of mean height m, which itself joins another at height h, weighs
    j (h / (m + usual))³. A branch weighs as much as the weightiest class on it. Where two meet, the
    lighter ends (on a tie, the joining one). `heights` has one entry for each level.
    """
    n = len(parent)
    joins, total, last_rank = [0] * n, [0.0] * n, [-1] * n
    best = [(0.0, i) for i in range(n)]
    ended = []
    for child in order:
        host, height = parent[child], heights[rank[child]]
        for side in host, child:
            if last_rank[side] > rank[child]:  # a class, not a part of one whose joins are tied
                isolation = height / (total[side] / joins[side] + usual)
                weight = joins[side] * isolation * isolation * isolation
                best[side] = max(best[side][0], weight), best[side][1]
        lighter, best[host] = sorted((best[child], best[host]), key=lambda branch: branch[0])
        ended.append(lighter)
        total[host] += total[child] + height
        joins[host] += joins[child] + 1
        last_rank[host] = rank[child]
    weights, peaks = zip(*ended, best[0], strict=True)
    return np.array(weights), np.array(peaks, np.int32)
