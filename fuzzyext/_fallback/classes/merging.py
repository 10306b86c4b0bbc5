"""The graph of classes, and a round of merges."""

import numpy as np

from fuzzyext._fallback.classes.evidence import bar, doubt, evidence, harmonic, looseness
from fuzzyext._model.graphs import (
    BORDER,
    CLASS,
    Choices,
    Graph,
    Order,
    Setting,
    Ties,
    Vertices,
    rounded,
    tails_of,
)
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

_COPY_VOLUME = 16
_DWARFED = 4


def gather(ties: Ties, vertices: Vertices, labels: Indices, count: int, call: Call) -> Graph:
    """The graph of these classes of objects."""
    tails, strengths, copies = tails_of(ties.starts), ties.strengths, vertices.copies
    objects, links = np.empty(len(labels), CLASS), np.zeros(len(tails), BORDER)
    objects["count"], objects["mass"], objects["first"] = copies, vertices.mass, vertices.rows
    objects["volume"] = np.bincount(tails, strengths) + _COPY_VOLUME * (copies - 1)
    objects["flatness"] = copies * vertices.flatness
    links["head"], links["ties"] = ties.heads, strengths
    for field, density in ("sharp", vertices.sharp), ("broad", vertices.broad):
        objects[field] = copies * (density * density)
        links[field] = strengths * (density[tails] * density[ties.heads])
    return contract(Graph(objects, ties.starts, links), labels, count, call)


def contract(graph: Graph, labels: Indices, count: int, call: Call) -> Graph:
    """The graph of these unions of classes."""
    classes = np.empty(count, CLASS)
    for field in "count", "mass", "volume", "sharp", "broad", "flatness":
        classes[field] = np.bincount(labels, graph.classes[field])
    classes["first"] = np.inf
    np.minimum.at(classes["first"], labels, graph.classes["first"])
    tails, heads = labels[tails_of(graph.starts)].astype(np.int64), labels[graph.borders["head"]]
    parts = graph.borders[tails != heads]
    pairs, places = np.unique((tails * count + heads)[tails != heads], return_inverse=True)
    borders = np.zeros(len(pairs), BORDER)
    borders["head"] = pairs % count
    for field in "ties", "sharp", "broad":
        borders[field] = np.bincount(places, parts[field])
    np.maximum.at(borders["bridges"], places, parts["bridges"])
    return Graph(classes, pairs.searchsorted(np.arange(count + 1) * count), borders)


def _costs(graph: Graph, order: Order, setting: Setting) -> Floats:
    """Of a merge across each border."""
    borders = graph.borders
    a, b = graph.classes[tails_of(graph.starts)], graph.classes[borders["head"]]
    is_tied, size = borders["ties"] > 0, harmonic(a, b, "count")
    with np.errstate(all="ignore"):  # from the bridges, which have no ties
        found = evidence(a, b, borders, setting)
        if order == Order.ALIKE:
            is_alike = is_tied & (found <= bar(size, len(graph.classes), setting))
            costs = np.where(is_alike, looseness(a, b, borders), np.inf)
        else:
            bridges = np.sqrt(borders["bridges"].astype(np.float64))
            costs = size / np.where(is_tied, 1 + doubt(found, size, setting), bridges)
    lights = np.sum([side["mass"] < setting.min_mass for side in (a, b)], axis=0)
    costs[lights < setting.lights] = np.inf
    return rounded(costs)


def choose(graph: Graph, order: Order, setting: Setting, call: Call) -> Choices:
    """Each class's cheapest partner. The first row wins a draw."""
    classes, tails, heads = graph.classes, tails_of(graph.starts), graph.borders["head"]
    costs = _costs(graph, order, setting)
    ranking = np.lexsort((classes["first"][heads], costs, tails))
    best = ranking[np.diff(tails, prepend=-1) > 0]
    best = best[costs[best] < np.inf]
    partners, least = np.full(len(classes), -1, np.int32), np.full(len(classes), np.inf)
    partners[tails[best]], least[tails[best]] = heads[best], costs[best]
    return Choices(partners, least, classes["count"].copy(), classes["first"].copy())


def undisturbed(sizes: Floats, partners: Indices, joiners: Indices) -> Indices:
    """Those joiners, in order, whose pair no earlier one has changed by much."""
    gone: set[int] = set()
    grown: set[int] = set()
    kept = []
    for own, other in zip(joiners.tolist(), partners[joiners].tolist(), strict=True):
        if own in grown or other in gone:
            continue
        if other not in grown or sizes[other] >= _DWARFED * sizes[own]:
            gone.add(own)
            grown.add(other)
            kept.append(own)
    return np.array(kept, np.int32)


def _united(count: int, tails: Indices, heads: Indices, most: int) -> tuple[Indices, Indices]:
    """The classes after up to `most` unions, in order of first appearance, and their tails."""
    above = list(range(count))
    joined: list[int] = []

    def root(member: int) -> int:
        while above[member] != member:
            above[member] = member = above[above[member]]
        return member

    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        low, high = sorted((root(tail), root(head)))
        if low < high and len(joined) < most:
            above[high] = low
            joined.append(tail)
    labels = np.unique(list(map(root, range(count))), return_inverse=True)[1]
    return labels.astype(np.int32), np.array(joined, np.int32)


def join(partners: Indices, joiners: Indices, most: int) -> tuple[Indices, Indices]:
    """Up to `most` joiners join their partners: gives the new classes, and those that did."""
    return _united(len(partners), joiners, partners[joiners], most)


def components(graph: Graph) -> Indices:
    """The connected part of each class."""
    count = len(graph.classes)
    return _united(count, tails_of(graph.starts), graph.borders["head"], count)[0]
