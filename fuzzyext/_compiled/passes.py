"""The passes over an index of points, in order: row maxima, seeds, then the band."""

import numpy as np

from _fuzzyext.fuzzy.band_search import search_band
from _fuzzyext.fuzzy.weights import Weights
from _fuzzyext.graph.band import reduced
from _fuzzyext.graph.forest import Forest, merge_list
from _fuzzyext.graph.links import Links, Pairing, joined
from _fuzzyext.index.index import Index
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Floats, Method
from fuzzyext._runtime.call import Call

PAIRINGS: dict[Method, Pairing] = {
    "mutual": Pairing.MUTUAL,
    "reciprocal": Pairing.RECIPROCAL,
    "unilateral": Pairing.UNILATERAL,
    "global": Pairing.RECIPROCAL,  # with one divisor for all, both arcs weigh the same
}


def _room(index: Index) -> int:
    """How many arcs a search may collect before they are reduced."""
    return max(len(index) // 2 if index.is_bulky else len(index), 1 << 13)


def divisors_of(maxima: Floats, method: Method) -> Floats:
    """What each row's distances are divided by. "global" keeps them, and divides at the end."""
    if method == "global":
        return np.ones(len(maxima))
    # Where a row's maximum is 0 so are its distances, and any divisor makes them ones.
    return maxima if maxima[maxima.argmin()] > 0 else np.where(maxima > 0, maxima, 1.0)


def finished(
    links: Links, size: int, method: Method, largest: float, call: Call
) -> Merges | Separations:
    """The merges of links that connect all points. Only "global" reads the largest distance."""
    if method == "global":
        return Separations(Merges(*merge_list(links, size, 0, call)), largest)
    return Merges(*merge_list(links, size, 1, call))


def tightened(parts: list[Links], size: int, pairing: Pairing, call: Call) -> tuple[Forest, Links]:
    """The lightest forest of these links, and those that it does not make redundant."""
    forest = Forest(joined(parts), size, call)
    if pairing != Pairing.MUTUAL:
        return forest, Links()
    return forest, reduced(parts, forest, sum(map(len, parts)) - len(forest.links))


def sufficient_links(
    index: Index, weights: Weights, forest: Forest, call: Call, *, serial: bool = False
) -> list[Links]:
    """Links that have the same classes, at every weight, as all pairs and the forest together.

    When the band outgrows its room, the forest takes in what was found, which makes most of that
    redundant and prunes the rest of the search harder.
    """
    room = _room(index)
    found, searched = search_band(index, weights, forest, None, room, serial)
    parts = [forest.links, found]
    while searched is not None:
        forest, kept = tightened(parts, forest.size, weights.pairing, call)
        del parts, found
        found, searched = search_band(
            index, weights, forest, searched, max(room, len(kept)), serial
        )
        parts = [forest.links, kept, found]
    return parts
