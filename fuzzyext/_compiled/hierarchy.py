"""Hierarchies without a closure matrix: a forest, its band, then strong components by weight."""

from collections.abc import Callable

import numpy as np

from fuzzyext._call import Call
from fuzzyext._compiled.chain import chain_links
from fuzzyext._compiled.passes import RULES, as_divisors, sufficient_links
from fuzzyext._compiled.sparse import arc_links
from fuzzyext._core.components import strongly_connect
from fuzzyext._core.farthest import farthest
from fuzzyext._core.forest import Forest, merge_list
from fuzzyext._core.index import Index
from fuzzyext._core.links import Links, grouped, joined
from fuzzyext._core.seeds import seed_links
from fuzzyext._core.symmetry import is_symmetric
from fuzzyext._core.table_search import TableSearch
from fuzzyext._core.tables import Computed, Condensed, Square, Table
from fuzzyext._core.weights import Weights, by_row
from fuzzyext._merges import Merges
from fuzzyext._points import Points
from fuzzyext._shapes import objects_in
from fuzzyext._types import Floats, Indices, Method

_KEPT_DISTANCES = 2000  # up to this many objects, a user's function is called once for each pair


def of_points(points: Points, method: Method, call: Call) -> Merges:
    links = chain_links(points, method)
    if links is None:
        links = _search(points, method, call)
    return Merges(*merge_list(links, len(points.rows), 1, call.stage(1)))


def _search(points: Points, method: Method, call: Call) -> Links:
    index = Index(points, call.stage(0.05))
    call.stage(0.3)
    weights = Weights(index, RULES[method], as_divisors(farthest(index, method == "global")))
    call.stage(0.45)
    parts = sufficient_links(
        index, weights, Forest(seed_links(index, weights), len(index), call), call.stage(0.9)
    )
    order, twins = index.order, index.twins
    del index, weights  # so that the last pass can have their memory
    if method != "mutual":
        return by_row(joined(parts), order, twins)
    links = grouped(parts, len(order))
    del parts
    return by_row(strongly_connect(links, len(order), call.stage(0.95)), order, twins)


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, method: Method, call: Call
) -> Merges:
    columns = np.arange(n, dtype=np.int32)
    if 1 < n <= _KEPT_DISTANCES:
        distances = np.concatenate([measure(i, columns[i + 1 :]) for i in range(n - 1)])
        return of_distances(distances, method, call)
    maxima = _row_maxima(lambda i: measure(i, columns[i + 1 :]), n, call.stage(0.25))
    return _of_table(Computed(measure, n), maxima, method, call.stage(1))


def of_distances(distances: Floats, method: Method, call: Call) -> Merges:
    n = objects_in(distances)
    if distances.ndim == 2:
        table = Square(distances, is_symmetric(distances, 0, call))
        return _of_table(table, distances.max(axis=1), method, call)
    maxima = _row_maxima(
        lambda i: distances[i * (2 * n - i - 1) // 2 :][: n - i - 1], n, call.stage(0.1)
    )
    return _of_table(Condensed(distances, n), maxima, method, call.stage(1))


def of_relation(relation: Floats, method: Method, call: Call) -> Merges:
    return _of_table(Square(relation, is_symmetric(relation, 0, call)), None, method, call)


def of_arcs(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Merges:
    links = arc_links(n, tails, heads, values, symmetric)
    if not symmetric:
        links = strongly_connect(links, n, call.stage(0.9))
    return Merges(*merge_list(links, n, 0, call.stage(1)))


def _row_maxima(right_of_diagonal: Callable[[int], Floats], n: int, call: Call) -> Floats:
    maxima = np.zeros(n)
    for i in range(n - 1):
        row = right_of_diagonal(i)
        maxima[i] = max(maxima[i], row.max())
        np.maximum(maxima[i + 1 :], row, out=maxima[i + 1 :])
        call.report(1 - (1 - i / n) ** 2)
    return maxima


def _of_table(table: Table, maxima: Floats | None, method: Method, call: Call) -> Merges:
    """Of distances with these row maxima or, without any, of a relation."""
    if maxima is None:
        search, top = TableSearch(table, None, -1, call), 0
    else:
        maxima = np.full_like(maxima, maxima.max()) if method == "global" else maxima
        search, top = TableSearch(table, as_divisors(maxima), 1, call), 1
    even = table.symmetric and (maxima is None or method == "global")
    directed = method in ("mutual", "global") and not even
    links = search.spanning_tree(RULES[method], 0.5 if directed else 1)
    if directed:
        band = search.band(Forest(links, table.size, call))
        links = strongly_connect(joined([links, band]), table.size, call)
    return Merges(*merge_list(links, table.size, top, call))
