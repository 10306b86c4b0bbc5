"""Hierarchies without a closure matrix: a forest, its band, then strong components by weight."""

from _fuzzyext.fuzzy.seeds import seed_links
from _fuzzyext.fuzzy.weights import Weights, by_row
from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest, merge_list
from _fuzzyext.graph.links import Links, grouped, joined
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.chain import chain_links
from fuzzyext._compiled.passes import PAIRINGS, divisors_of, finished, sufficient_links
from fuzzyext._compiled.sparse import arc_links
from fuzzyext._compiled.tables import of_distances, of_function, of_relation
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call

__all__ = ["of_arcs", "of_distances", "of_function", "of_points", "of_relation"]


def of_points(points: Points, method: Method, call: Call) -> Merges | Separations:
    links, largest = chain_links(points, method) or _search(points, method, call)
    return finished(links, len(points.rows), method, largest, call.stage(1))


def _search(points: Points, method: Method, call: Call) -> tuple[Links, float]:
    index = Index(points, call.stage(0.05))
    call.stage(0.3)
    maxima = farthest(index, method == "global")
    weights, largest = Weights(index, PAIRINGS[method], divisors_of(maxima, method)), maxima.item(0)
    call.stage(0.45)
    parts = sufficient_links(
        index, weights, Forest(seed_links(index, weights), len(index), call), call.stage(0.9)
    )
    order, twins = index.order, index.twins
    del index, weights, maxima  # so that the last pass can have their memory
    if method != "mutual":
        return by_row(joined(parts), order, twins), largest
    links = grouped(parts, len(order))
    del parts
    return by_row(strongly_connect(links, len(order), call.stage(0.95)), order, twins), largest


def of_arcs(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Merges:
    links = arc_links(n, tails, heads, values, symmetric)
    if not symmetric:
        links = strongly_connect(links, n, call.stage(0.9))
    return Merges(*merge_list(links, n, 0, call.stage(1)))
