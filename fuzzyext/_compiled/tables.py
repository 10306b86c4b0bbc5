"""Hierarchies of values that are given: distances, a function's results, or a dense relation."""

from collections.abc import Callable

import numpy as np

from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest, merge_list
from _fuzzyext.graph.links import Links, from_array, joined
from _fuzzyext.pairs.row_boruvka import spanning_links
from _fuzzyext.pairs.symmetry import is_symmetric
from _fuzzyext.pairs.table_band import band_of
from _fuzzyext.pairs.table_maxima import row_maxima
from _fuzzyext.pairs.table_tree import spanning_tree
from _fuzzyext.pairs.tables import Computed, Condensed, Square, Table
from fuzzyext._compiled.passes import PAIRINGS, divisors_of, finished
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.shapes import fill_condensed, objects_in
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call

_KEPT_DISTANCES = 2000  # up to this many objects, a user's function is called once for each pair


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, method: Method, call: Call
) -> Merges | Separations:
    if 1 < n <= _KEPT_DISTANCES:
        distances = fill_condensed(measure, n, np.empty(n * (n - 1) // 2), call.stage(0.1))
        return of_distances(distances, method, call)
    return _of_distances(Computed(measure, n), None, method, call)


def of_distances(distances: Floats, method: Method, call: Call) -> Merges | Separations:
    if distances.ndim == 1:
        return _of_distances(Condensed(distances, objects_in(distances)), distances, method, call)
    table = Square(distances, is_symmetric(distances, 0, call))
    return _of_distances(table, distances if table.symmetric else None, method, call)


def of_relation(relation: Floats, method: Method, call: Call) -> Merges:
    table = Square(relation, is_symmetric(relation, 0, call))
    divisors = np.full(table.size, -1.0)  # the stronger an arc, the lighter
    directed = method == "mutual" and not table.symmetric
    links = spanning_tree(table, divisors, PAIRINGS[method], call.stage(0.5 if directed else 1))
    if directed:
        links = _mutual(table, divisors, links, call)
    return Merges(*merge_list(links, table.size, 0, call))


def _of_distances(
    table: Table, symmetric: Floats | None, method: Method, call: Call
) -> Merges | Separations:
    """`symmetric` is the table's values, if they are stored and symmetric."""
    maxima = row_maxima(table, call.stage(0.2))
    divisors = divisors_of(maxima, method)
    directed = method == "mutual" or (method == "global" and not table.symmetric)
    call.stage(0.5 if directed else 1)
    if symmetric is not None and method in ("mutual", "global"):
        # The plain spanning tree is the fastest to find, and any tree will do beside a band.
        tree = spanning_links(symmetric, table.size, call).to_array()
        tree["early"] = tree["weight"] = tree["weight"] / np.minimum(
            divisors[tree["tail"]], divisors[tree["head"]]
        )
        links = from_array(tree)
    else:
        links = spanning_tree(table, divisors, PAIRINGS[method], call)
    if directed:
        links = _mutual(table, divisors, links, call)
    return finished(links, table.size, method, maxima.max(), call)


def _mutual(table: Table, divisors: Floats, tree: Links, call: Call) -> Links:
    band = band_of(table, divisors, Forest(tree, table.size, call), call.stage(0.95))
    return strongly_connect(joined([tree, band]), table.size, call.stage(1))
