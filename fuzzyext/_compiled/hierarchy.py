"""Hierarchies without a closure matrix: a forest, its band, then strong components by weight."""

from _fuzzyext.fuzzy.seeds import seed_links
from _fuzzyext.fuzzy.weights import Weights, by_row
from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest, merge_list
from _fuzzyext.graph.links import Links, grouped, joined
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.chain import chain_links
from fuzzyext._compiled.passes import PAIRINGS, as_divisors, sufficient_links
from fuzzyext._compiled.sparse import arc_links
from fuzzyext._compiled.tables import of_distances, of_function, of_relation
from fuzzyext._model.merges import Merges
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call

__all__ = ["of_arcs", "of_distances", "of_function", "of_points", "of_relation"]


def of_points(points: Points, method: Method, call: Call) -> Merges:
    links = chain_links(points, method)
    if links is None:
        links = _search(points, method, call)
    return Merges(*merge_list(links, len(points.rows), 1, call.stage(1)))


def _search(points: Points, method: Method, call: Call) -> Links:
    index = Index(points, call.stage(0.05))
    call.stage(0.3)
    weights = Weights(index, PAIRINGS[method], as_divisors(farthest(index, method == "global")))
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


def of_arcs(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Merges:
    links = arc_links(n, tails, heads, values, symmetric)
    if not symmetric:
        links = strongly_connect(links, n, call.stage(0.9))
    return Merges(*merge_list(links, n, 0, call.stage(1)))
