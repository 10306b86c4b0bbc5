"""The part of a nesting tree that fits in a picture."""

from typing import NamedTuple

import numpy as np

from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext.hierarchy._cuts import Cut
from fuzzyext.hierarchy._joins import Joins


class Branch(NamedTuple):
    """A class that is drawn as a line along the axis of levels."""

    first: int  # its first object
    size: int
    position: float  # across the axis; the leaves stand at 0, 1, 2, ...
    ends: int  # the number of the last level at which it is whole


class Fork(NamedTuple):
    stem: Branch
    limbs: tuple[Branch, Branch]


def _largest_steps(joins: Joins, labels: Integers, most: int) -> list[int]:
    """The joins whose smaller side is largest, after those between the classes of the cut."""
    classed = np.append(0, (labels[joins.line] >= 0).cumsum())  # objects before each place
    borders = joins.places[joins.order]
    host, child = joins.sizes
    own, other = labels[joins.order], labels[joins.parent[joins.order]]
    parts_classes = (
        ((own != other) | (own < 0))
        & (classed[borders - host] < classed[borders])
        & (classed[borders] < classed[borders + child])
    )
    weight = np.minimum(host, child).astype(np.int64)
    if parts_classes.sum() <= most:
        weight[parts_classes] += joins.n
    weight = weight * joins.n + np.arange(joins.n - 1)  # on a tie, the coarser
    return sorted(np.argpartition(-weight, min(most, len(weight)) - 1)[:most].tolist())


def outline(joins: Joins, labels: Integers, max_leaves: int) -> tuple[list[Branch], list[Fork]]:
    """The leaves in order, and the forks from the finest to the root.

    A leaf is an object, or a class whose splits are not shown. Lesser branches are left out.
    """
    steps = _largest_steps(joins, labels, max_leaves - 1)
    children, last = joins.order[steps], len(joins.levels) - 1
    # Every class is a span of places, and the forks cut the line into one piece for each leaf.
    borders = np.sort(joins.places[children])
    leaves = [] if steps else [Branch(0, 1, 0, last)]
    forks = []
    tops: dict[int, Branch] = {}  # the branches that no fork has taken yet, by an outer piece
    far_end = list(range(len(steps) + 1))  # of the run of joined pieces that ends at each piece
    for step, child in zip(steps, children.tolist(), strict=True):
        after = int(borders.searchsorted(joins.places[child])) + 1
        firsts, sizes = (int(joins.parent[child]), child), joins.sizes[:, step].tolist()
        for piece, first, size in zip((after - 1, after), firsts, sizes, strict=True):
            if piece not in tops:
                tops[piece] = Branch(first, size, piece, last)
                leaves.append(tops[piece])
        host, joining = tops[after - 1], tops[after]
        middle = (host.position + joining.position) / 2
        stem = Branch(firsts[0], sum(sizes), middle, int(joins.rank[child]))
        forks.append(Fork(stem, (host, joining)))
        low, high = far_end[after - 1], far_end[after]
        far_end[low], far_end[high] = high, low
        tops[low] = tops[high] = stem
    return sorted(leaves, key=lambda leaf: leaf.position), forks


def _members(branch: Branch, joins: Joins) -> Indices:
    return joins.line[joins.places[branch.first] :][: branch.size]


def representative(branch: Branch, joins: Joins, score: Floats) -> int:
    """The member with the best score."""
    members = _members(branch, joins)
    return int(members[score[members].argmax()])


def classes_of(leaves: list[Branch], forks: list[Fork], cut: Cut) -> dict[Branch, int]:
    """The class that each branch is drawn as, or -1.

    A leaf may hide objects that have no class. If the labels are not those of a level, it may also
    hide strays of other classes, and counts as the commonest.
    """
    classes = {}
    for leaf in leaves:
        counts = np.bincount(cut.labels[_members(leaf, cut.joins)] + 1)[1:]
        found = np.count_nonzero(counts)
        is_one = found == 1 or (found > 1 and cut.level is None)
        classes[leaf] = int(counts.argmax()) if is_one else -1
    for stem, (host, joining) in forks:
        is_cut = cut.level is not None and stem.ends < cut.level
        classes[stem] = classes[host] if classes[host] == classes[joining] and not is_cut else -1
    return classes
