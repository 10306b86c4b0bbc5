"""The rounds of merges as a `Hierarchy`, whose level ½ has the chosen classes."""

from typing import NamedTuple

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.dendrogram import Tree
from fuzzyext._model.merges import Separations
from fuzzyext._model.types import Floats, Indices
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._levels import levels_of_distances
from fuzzyext.hierarchy._steps import drawing_of, steps_of


class Round(NamedTuple):
    """Merges that were made together. The other fields have an entry for each class before them."""

    joiners: Indices
    partners: Indices
    costs: Floats
    rows: Floats | Indices  # of a member

    def links(self) -> Indices:
        """The rows of two objects for each merge, the cheapest first."""
        ends = np.sort(self.rows[np.stack([self.joiners, self.partners[self.joiners]])], axis=0)
        return ends[:, np.lexsort((*ends[::-1], self.costs[self.joiners]))].astype(np.int32)


class Growth(NamedTuple):
    """All that the hierarchy needs. Few callers ask for it, so it is built when they do."""

    rounds: list[Round]
    order: Indices  # the rows of the distinct objects
    hosts: Indices  # by position, as in `Settled`
    chosen: int  # the number of classes

    def links(self) -> tuple[Indices, Floats]:
        """A tree over the distinct objects, as pairs of rows, and the height of each link."""
        n, rows = len(self.order), self.order
        positions = np.empty(rows.max() + 1, np.int32)
        positions[rows] = np.arange(n)
        tails, heads = positions[np.hstack([each.links() for each in self.rounds])]
        # In a line where every class stands together, two objects meet at the latest step between
        # them. So the moved objects can be taken out of it, and hung on their hosts.
        drawing = drawing_of(_tree(tails, heads, np.arange(n - 1.0)).children)
        steps = np.zeros(n, np.int64)
        steps[drawing.spans[:, 1]] = np.arange(n - 1)
        stays = self.hosts == np.arange(n)
        places = np.flatnonzero(stays[drawing.line])
        between = np.maximum.reduceat(steps[1 : places[-1] + 1], places[:-1]).argsort()
        line, moved = drawing.line[places], np.flatnonzero(~stays)
        moved = moved[rows[moved].argsort()]
        ends = np.append(moved, line[between]), np.append(self.hosts[moved], line[between + 1])
        return rows[np.stack(ends)], 1 - _levels(n, self.chosen)


def hierarchy_of(ends: Indices, heights: Floats, stand_ins: Indices) -> Hierarchy:
    """From a tree over the distinct objects. Every other row joins its stand-in at level 1."""
    others = np.flatnonzero(stand_ins != np.arange(len(stand_ins)))
    tails, heads = np.append(others, ends[0]), np.append(stand_ins[others], ends[1])
    steps = steps_of(_tree(tails, heads, np.append(np.zeros(len(others)), heights)))
    return Hierarchy(levels_of_distances(Separations(steps.merges, 1, relative=True), "auto"))


def _tree(tails: Indices, heads: Indices, heights: Floats) -> Tree:
    tails, heads = (np.ascontiguousarray(each, np.int32) for each in (tails, heads))
    return Tree.of(_backend.active.cuts.linkage_rows(tails, heads, heights))


def _levels(n: int, count: int) -> Floats:
    """Of each merge, by the classes that it leaves: from 1 down to ½ at `count`, and on to 0."""
    left = np.arange(n - 1, 0, -1)
    within = np.log(left[: n - count] / count) / (np.log(n / count) or 1)
    return np.append((1 + within.round(10)) / 2, (left[n - count :] - 1) / (2 * count))
