"""The passes over values that are given: distances, a function's results, or a dense relation."""

import numpy as np

from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, from_array
from _fuzzyext.pairs.row_boruvka import spanning_links
from _fuzzyext.pairs.symmetry import is_symmetric
from _fuzzyext.pairs.table_band import scan_band
from _fuzzyext.pairs.table_components import strong_links
from _fuzzyext.pairs.table_maxima import row_maxima
from _fuzzyext.pairs.table_tree import spanning_tree
from _fuzzyext.pairs.tables import Condensed, Square, Table
from fuzzyext._compiled.passes import Pairs
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

_ROOM_PER_OBJECT = 3  # arcs; the band of ordinary distances is smaller, so one scan finds it
_LEAST_ROOM = 1 << 12  # all arcs of a table of 64 objects


def stored_table(values: Floats, call: Call) -> Table:
    if values.ndim == 1:
        return Condensed(values, objects_in(values))
    return Square(values, is_symmetric(values, 0, call))


class TablePairs(Pairs):
    """`distances` are the table's values, if it stores distances."""

    def __init__(self, table: Table, distances: Floats | None = None) -> None:
        self._table, self._distances = table, distances if table.symmetric else None
        self.size = self.count = table.size
        self.symmetric = table.symmetric
        self.room = max(_ROOM_PER_OBJECT * table.size, _LEAST_ROOM)

    def maxima(self, overall: bool, call: Call) -> Floats:
        return row_maxima(self._table, call)

    def weigh(self, pairing: Pairing, divisors: Floats) -> None:
        self.pairing, self._divisors = pairing, divisors
        self.seeds_suffice = pairing != Pairing.MUTUAL  # they are then the lightest tree
        self._searched: bytearray | None = None

    def seeds(self, call: Call) -> Links:
        divisors = self._divisors
        if self._distances is None or (self.seeds_suffice and (divisors != divisors[0]).any()):
            return spanning_tree(self._table, divisors, self.pairing, call)
        # The plain spanning tree is the fastest to find, and any tree will do beside a band.
        tree = spanning_links(self._distances, self.size, call).to_array()
        tree["early"] = tree["weight"] = tree["weight"] / np.minimum(
            divisors[tree["tail"]], divisors[tree["head"]]
        )
        return from_array(tree)

    def search(self, forest: Forest, room: int, call: Call) -> tuple[Links, bool]:
        if room > self.room:  # more arcs were kept than that: they are of the kind that stays
            return strong_links(self._table, self._divisors, call), True
        found, self._searched = scan_band(
            self._table, self._divisors, forest, self._searched, room, call
        )
        return found, self._searched is None
