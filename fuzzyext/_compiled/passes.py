"""The one sequence of passes: row maxima, seeds, the band, then strong components.

docs/method.md says why it is exact. Points in an index, stored tables and Dask's blocks differ
only in how they run each pass over their `Pairs`.
"""

from abc import ABC, abstractmethod

import numpy as np

from _fuzzyext.graph.band import reduced
from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, joined
from _fuzzyext.graph.merges import merge_list
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call

# The object that each number stands for, and for each object the first that equals it.
Numbering = tuple[Indices | None, Indices | None]


class Pairs(ABC):
    """All pairs of some objects. The passes number the objects as suits them, below `size`."""

    size: int
    count: int  # of the objects themselves: more than `size`, if equal ones were merged
    room: int  # how many arcs a search may collect before they are reduced
    pairing: Pairing  # set by `weigh`
    symmetric = True  # whether the two arcs of a pair have one distance
    seeds_suffice = False  # whether the seeds are known to leave no band
    numbering: Numbering = None, None  # None if the numbers are the objects

    @abstractmethod
    def maxima(self, overall: bool, call: Call) -> Floats:
        """Each object's greatest distance. If `overall`, only the greatest of them counts."""

    @abstractmethod
    def weigh(self, pairing: Pairing, divisors: Floats) -> None:
        """Sets how the passes below turn distances into links."""

    @abstractmethod
    def seeds(self, call: Call) -> Links:
        """Real links that connect all objects. The lighter they are, the smaller is the band."""

    @abstractmethod
    def search(self, forest: Forest, room: int, call: Call) -> tuple[Links, bool]:
        """About `room` more links that the forest does not make redundant, and if none is left."""

    def release(self) -> None:  # noqa: B027
        """Frees what only the searches need, so that the last pass can have that memory."""


def pairing_of(method: Method, directed: bool) -> Pairing:
    """Unless the two arcs of a pair can differ in weight, strong components add nothing."""
    if method == "unilateral":
        return Pairing.UNILATERAL
    return Pairing.MUTUAL if directed and method != "reciprocal" else Pairing.RECIPROCAL


def merges_of(pairs: Pairs, method: Method, call: Call) -> Separations:
    """The hierarchy of distances."""
    overall = method == "global"
    divisors = pairs.maxima(overall, call.stage(0.3))
    largest = divisors.item(divisors.argmax())
    if overall:  # it keeps the distances, and divides at the end
        divisors = np.ones(pairs.size)
    elif divisors.item(divisors.argmin()) == 0:  # all of that row is 0, and any divisor will do
        divisors = np.where(divisors > 0, divisors, 1.0)
    pairs.weigh(pairing_of(method, not (overall and pairs.symmetric)), divisors)
    del divisors  # the pairs release them
    links = connecting_links(pairs, call)
    return finished(links, pairs.count, method, largest, call.stage(1), pairs.numbering)


def finished(
    links: Links,
    size: int,
    method: Method,
    largest: float,
    call: Call,
    numbering: Numbering = (None, None),
) -> Separations:
    """The merges of links that connect all points, given the largest distance between any two."""
    merges = Merges(*merge_list(links, size, 0, call, *numbering))
    return Separations(merges, largest, relative=method != "global")


def connecting_links(pairs: Pairs, call: Call) -> Links:
    """Two-way links that have the same classes, at every weight, as all of these weighed pairs.

    Their ends have the pairs' own numbers. A link of infinite weight is void.
    """
    if pairs.seeds_suffice:
        return pairs.seeds(call.stage(0.95))
    parts = bounded_band(
        pairs, Forest(pairs.seeds(call.stage(0.45)), pairs.size, call), call.stage(0.9)
    )
    pairs.release()
    links = joined(parts, call)
    del parts
    if pairs.pairing != Pairing.MUTUAL:
        return links
    return strongly_connect(links, pairs.size, call.stage(0.95))


def bounded_band(pairs: Pairs, forest: Forest, call: Call) -> list[Links]:
    """Links that have the same classes, at every weight, as all pairs and the forest together.

    When the band outgrows its room, the forest takes in what was found, which makes most of that
    redundant and prunes the rest of the search harder.
    """
    kept = Links()
    while True:
        found, complete = pairs.search(forest, max(pairs.room, len(kept)), call)
        parts = [forest.links, kept, found]
        if complete:
            return parts
        forest = Forest(joined(parts, call), forest.size, call)
        if pairs.pairing == Pairing.MUTUAL:
            kept = reduced(parts, forest, sum(map(len, parts)) - len(forest.links))
        del parts, found
