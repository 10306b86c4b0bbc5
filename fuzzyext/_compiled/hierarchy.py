"""Hierarchies without a closure matrix: each kind of input joins the passes where it can."""

from collections.abc import Callable

import numpy as np

from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.merges import merge_list
from _fuzzyext.pairs.tables import Computed
from fuzzyext._compiled.chain import chain_links
from fuzzyext._compiled.few import few_distances, few_points
from fuzzyext._compiled.passes import connecting_links, finished, merges_of, pairing_of
from fuzzyext._compiled.sparse import arc_links
from fuzzyext._compiled.surveyed import pairs_of
from fuzzyext._compiled.tables import TablePairs, stored_table
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import fill_condensed
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call

_KEPT_DISTANCES = 2000  # up to this many objects (16 MB), a function is called once for each pair


def of_points(points: Points, method: Method, call: Call) -> Separations:
    if found := few_points(points, method, call):
        return found
    if chain := chain_links(points, method):
        links, order, largest = chain
        return finished(links, len(points.rows), method, largest, call.stage(1), (order, None))
    return merges_of(pairs_of(points, call), method, call)


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, method: Method, call: Call
) -> Separations:
    if 1 < n <= _KEPT_DISTANCES:
        distances = fill_condensed(measure, n, np.empty(n * (n - 1) // 2), call.stage(0.1))
        return of_distances(distances, method, call)
    return merges_of(TablePairs(Computed(measure, n)), method, call)


def of_distances(distances: Floats, method: Method, call: Call) -> Separations:
    if found := few_distances(distances, method, call):
        return found
    return merges_of(TablePairs(stored_table(distances, call), distances), method, call)


def of_relation(relation: Floats, method: Method, call: Call) -> Merges:
    pairs = TablePairs(stored_table(relation, call))
    divisors = np.full(pairs.size, -1.0)  # the stronger an arc, the lighter
    pairs.weigh(pairing_of(method, not pairs.symmetric), divisors)
    return Merges(*merge_list(connecting_links(pairs, call), pairs.size, 0, call.stage(1)))


def of_arcs(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Merges:
    links = arc_links(n, tails, heads, values, symmetric, call)
    if not symmetric:
        links = strongly_connect(links, n, call.stage(0.9))
    return Merges(*merge_list(links, n, 0, call.stage(1)))
