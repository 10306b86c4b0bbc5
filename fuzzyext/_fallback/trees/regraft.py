"""Local search over shapes: cut off a subtree and graft it where it lowers J most."""

from collections.abc import Iterator
from math import inf

import numpy as np

from fuzzyext._fallback.trees.heights import isotonic_heights, members_of
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

SEARCH_EFFORT = 16_000  # the restarts that this back end can afford, times n²
_MARGIN = 1e-12  # relative; a smaller gain may be rounding


def descend(shapes: Indices, pairs: Floats, spare: Floats, most_sweeps: int, call: Call) -> None:
    """Regrafts each shape in place until no subtree gains by it, or for `most_sweeps` sweeps.

    A shape is the children of each row. Given shapes have the root last, results all children
    first. `pairs[i, j]` is the weight and the weighted distance of two leaves. `spare` is room for
    one such table for each thread that can get a shape.
    """
    for shape in shapes:
        shape[:] = _descend(shape, pairs, most_sweeps, call)


def _descend(rows: Indices, pairs: Floats, most_sweeps: int, call: Call) -> Indices:
    shape = _Shape(rows, pairs)
    nodes, settled = 2 * len(pairs) - 1, 0
    for step in range(most_sweeps * nodes):
        moved = nodes - 1 - step % nodes
        settled += 1
        if moved != shape.root:
            gain, target = max(_Move(shape, moved).grafts(), key=lambda graft: graft[0])
            if gain > 0 and target != shape.sibling(moved):
                shape.graft(moved, target)
                settled = 0
        if settled == nodes:
            break
        call.report(0)
    return shape.rows


class _Shape:
    """A shape with its best heights. Nodes keep their numbers through the moves."""

    def __init__(self, rows: Indices, pairs: Floats) -> None:
        self.pairs, self.root = pairs, 2 * len(pairs) - 2
        self.children: dict[int, list[int]] = dict(enumerate(rows.tolist(), len(pairs)))
        self._refit()

    def _refit(self) -> None:
        n, order = len(self.pairs), [self.root]
        for node in order:
            order += [child for child in self.children[node] if child >= n]
        order.reverse()
        number = {node: at for at, node in enumerate([*range(n), *order])}
        self.rows = np.array([[number[c] for c in self.children[v]] for v in order], np.int32)
        self.parent = {child: node for node in order for child in self.children[node]}
        self.members = dict(zip(number, members_of(self.rows), strict=True))
        own = np.array([self._between(*self.children[node]) for node in order])
        self.own = dict(zip(order, own, strict=True))
        heights = [0.0] * n + isotonic_heights(self.rows, own).tolist()
        self.height = dict(zip(number, heights, strict=True))

    def _between(self, a: int, b: int) -> Floats:
        return self.pairs[np.ix_(self.members[a], self.members[b])].sum(axis=(0, 1))

    def sibling(self, node: int) -> int:
        return sum(self.children[self.parent[node]]) - node

    def ceiling(self, node: int) -> float:
        return inf if node == self.root else self.height[self.parent[node]]

    def given_up(self, node: int) -> float:
        height = self.height[node]
        return _worth(self.own[node], height) + _MARGIN * self.own[node][1] * height

    def graft(self, moved: int, target: int) -> None:
        joint = self.parent[moved]
        for old, new in (joint, self.sibling(moved)), (target, joint):
            if old == self.root:
                self.root = new
            else:
                family = self.children[self.parent[old]]
                family[family.index(old)], self.parent[new] = new, self.parent[old]
        self.children[joint] = [target, moved]
        self._refit()


class _Move:
    """Prices grafts of one subtree: each node that changes takes the best height left to it."""

    def __init__(self, shape: _Shape, moved: int) -> None:
        self.shape, self.moved, self.floor = shape, moved, shape.height[moved]
        to_leaves = shape.pairs[shape.members[moved]].sum(axis=0)
        to_leaves[shape.members[moved]] = 0
        self.sums = dict(enumerate(to_leaves))  # between the subtree and the rest of each node
        for node in shape.own:
            left, right = shape.children[node]
            self.sums[node] = self.sums[left] + self.sums[right]

    def grafts(self) -> Iterator[tuple[float, int]]:
        """The gain of a graft above each node, from the present place outwards."""
        shape = self.shape
        below, other = shape.parent[self.moved], shape.sibling(self.moved)
        height, gain = shape.height[other], -shape.given_up(below)
        yield from self._under([(other, gain, shape.ceiling(below))])
        while below != shape.root:
            node, other = shape.parent[below], shape.sibling(below)
            rest, ceiling = shape.own[node] - self.sums[other], shape.ceiling(node)
            gain -= shape.given_up(node)
            yield from self._under(
                self._step(other, gain, rest + self.sums[below], height, ceiling)
            )
            height = _best_height(rest, max(height, shape.height[other]), ceiling)
            gain += _worth(rest, height)
            yield self._above(node, gain, height, ceiling)
            below = node

    def _above(self, node: int, gain: float, height: float, ceiling: float) -> tuple[float, int]:
        floor, sums = max(height, self.floor), self.sums[node]
        gain += _worth(sums, _best_height(sums, floor, ceiling)) if floor <= ceiling else -inf
        return gain, node

    def _step(
        self, child: int, gain: float, sums: Floats, floor: float, ceiling: float
    ) -> list[tuple[int, float, float]]:
        """The visit to a child, if its parent can take these sums between floor and ceiling."""
        floor = max(floor, self.floor)
        if floor > ceiling:
            return []
        height = _best_height(sums, floor, ceiling) if sums[0] > 0 or ceiling == inf else ceiling
        return [(child, gain + _worth(sums, height), height)]

    def _under(self, visits: list[tuple[int, float, float]]) -> Iterator[tuple[float, int]]:
        shape = self.shape
        while visits:
            node, gain, ceiling = visits.pop()
            yield self._above(node, gain, shape.height[node], ceiling)
            for child in shape.children.get(node, ()):
                other = shape.sibling(child)
                sums, rest = shape.own[node] + self.sums[other], gain - shape.given_up(node)
                visits += self._step(child, rest, sums, shape.height[other], ceiling)


def _worth(sums: Floats, height: float) -> float:
    """By how much these pairs' part of J is lower at this height than at 0."""
    weight, total = sums.tolist()
    return height * (2 * total - weight * height)


def _best_height(sums: Floats, floor: float, ceiling: float) -> float:
    weight, total = sums.tolist()
    return min(max(total / weight, floor), ceiling) if weight > 0 else floor
