"""Exact minimum spanning trees in linear memory: (tails, heads, heights), heights ascending."""

import numpy as np

from _fuzzyext.fuzzy.seeds import seed_links
from _fuzzyext.fuzzy.weights import Weights, by_row
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, joined
from _fuzzyext.index.index import Index
from _fuzzyext.pairs.row_boruvka import spanning_links
from fuzzyext._compiled.passes import sufficient_links
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

Edges = tuple[Indices, Indices, Floats]


def _edges(links: Links, n: int, call: Call) -> Edges:
    tree = Forest(links, n, call).links.to_array()
    return tree["tail"].copy(), tree["head"].copy(), tree["weight"].copy()


def tree_of_points(points: Points, call: Call) -> Edges:
    index = Index(points, call.stage(0.1))
    weights = Weights(index, Pairing.RECIPROCAL, np.ones(len(index)))
    seeds = Forest(seed_links(index, weights), len(index), call.stage(0.4))
    for serial in False, True:
        parts = sufficient_links(index, weights, seeds, call.stage(0.95), serial=serial)
        edges = _edges(by_row(joined(parts), index.order, index.twins), len(points.rows), call)
        # Which of several tied edges the band keeps depends on how its threads met them.
        heights = edges[2][len(points.rows) - len(index) :]
        settled = parts[0] is seeds.links and not len(parts[1])
        if settled or index.threads == 1 or (heights[1:] != heights[:-1]).all():
            break
    return edges


def tree_of_distances(distances: Floats, call: Call) -> Edges:
    n = objects_in(distances)
    return _edges(spanning_links(distances, n, call), n, call)
