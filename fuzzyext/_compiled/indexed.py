"""The passes over points in an index. They number the distinct points by their positions there."""

from _fuzzyext.fuzzy.band_search import search_band
from _fuzzyext.fuzzy.seeds import seed_links
from _fuzzyext.fuzzy.weights import Weights, by_row
from _fuzzyext.graph.band import Band
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.camps import camps_of
from fuzzyext._compiled.passes import Pairs
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

_LEAST_ROOM = 1 << 13  # arcs: under a megabyte, and a small input then needs one search
_FEWEST_FOR_CAMPS = 100_000  # values; with fewer, looking for camps costs over a twentieth


class IndexedPairs(Pairs):
    """`names` are the positions' numbers in a forest of more points than these."""

    numbering: tuple[Indices, Indices]
    known: Band | None = None  # links that a search need not find again

    def __init__(self, index: Index, names: Indices | None = None) -> None:
        self.index, self._names = index, names
        self.size, self.count = len(index), len(index.twins)
        self.numbering = index.order, index.twins
        self.seeks_camps = index.is_dense and self.size * index.features >= _FEWEST_FOR_CAMPS
        self.room = max(self.size // 2 if index.is_bulky else self.size, _LEAST_ROOM)

    def maxima(self, overall: bool, call: Call) -> Floats:
        return farthest(self.index, overall)

    def weigh(self, pairing: Pairing, divisors: Floats) -> None:
        self.pairing, self.weights = pairing, Weights(self.index, pairing, divisors, self._names)
        self._divisors, self._turn = divisors, 0

    def seeds(self, call: Call) -> Links:
        return seed_links(self.index, self.weights)

    def search(self, forest: Forest, room: int, call: Call) -> tuple[Links, bool]:
        if self.seeks_camps:
            self.seeks_camps = False
            self._part_camps(forest)
        found, turn = search_band(self.index, self.weights, forest, self._turn, room, self.known)
        self._turn = turn or 0
        return found, turn is None

    def _part_camps(self, forest: Forest) -> None:
        """Links keep the first index's numbers."""
        if (camps := camps_of(forest, self._names)) is not None:
            self.index, positions = self.index.by_camp(camps)
            self._names = positions if self._names is None else self._names[positions]
            self.weigh(self.pairing, self._divisors[positions])

    def release(self) -> None:
        del self.index, self.weights, self._divisors

    def by_object(self, links: Links) -> Links:
        """The same links between rows, with those of equal rows."""
        return by_row(links, *self.numbering)
