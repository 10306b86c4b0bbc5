"""Views of a merge list."""

import numpy as np

from fuzzyext._model.types import Floats, Indices, Integers


def similarities(values: Floats, divisor: float, places: int | None) -> Floats:
    """The rounded level of each of some negated distances, and then 1."""
    # No quotient exceeds 1, but NumPy 1.26 also divides a vector's spare lanes, which hold 1.
    with np.errstate(over="ignore"):
        levels = np.append(1 + values / divisor, 1)
    return levels if places is None else levels.round(places)


def coarsen(parent: Indices, rank: Indices, levels: Floats, /) -> int:
    """Makes equal levels one, in place. The distinct ones come first, and are counted."""
    distinct, new_rank = np.unique(levels, return_inverse=True)
    levels[: len(distinct)] = distinct
    for i in range(1, len(parent)):
        rank[i] = new_rank[rank[i]]
        if rank[parent[i]] == rank[i]:
            parent[i] = parent[parent[i]]
    return len(distinct)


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


def linkage_rows(tails: Indices, heads: Indices, heights: Floats) -> Floats:
    """SciPy's linkage matrix, when the edges of a spanning tree join classes in this order."""
    n = len(tails) + 1
    top, size = list(range(2 * n - 1)), [1] * n

    def root(node: int) -> int:
        while top[node] != node:
            top[node] = node = top[top[node]]
        return node

    rows = np.empty((n - 1, 4))
    for step, ends in enumerate(zip(tails.tolist(), heads.tolist(), strict=True)):
        a, b = sorted(map(root, ends))
        top[a] = top[b] = n + step
        size.append(size[a] + size[b])
        rows[step] = a, b, heights[step], size[-1]
    return rows


def joins_of(children: Indices, by_number: bool) -> tuple[Indices, Indices]:
    """The parent of each leaf of a tree of pairs, and the leaf that joins its parent in each row.

    A node is led by its leaf of lowest number, or else by its leftmost.
    """
    n = len(children) + 1
    parent, order = np.arange(n, dtype=np.int32), np.empty(n - 1, np.int32)
    leader = list(range(n))
    for row, pair in enumerate(children.tolist()):
        leaders = [leader[node] for node in pair]
        host, order[row] = sorted(leaders) if by_number else leaders
        parent[order[row]] = host
        leader.append(host)
    return parent, order


def lifted(children: Indices, heights: Floats) -> Floats:
    """For each row of a tree of pairs, the greatest height at or below it."""
    n = len(children) + 1
    highest = [0.0] * n
    for (left, right), height in zip(children.tolist(), heights.tolist(), strict=True):
        highest.append(max(height, highest[left], highest[right]))
    return np.array(highest[n:])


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
