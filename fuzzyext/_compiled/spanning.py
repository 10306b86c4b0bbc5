"""Exact minimum spanning trees in linear memory: (tails, heads, heights), heights ascending."""

import numpy as np

from fuzzyext._call import Call
from fuzzyext._compiled.passes import sufficient_links
from fuzzyext._core.forest import Forest
from fuzzyext._core.index import Index
from fuzzyext._core.links import Links, Rule, joined
from fuzzyext._core.row_boruvka import spanning_links
from fuzzyext._core.seeds import seed_links
from fuzzyext._core.weights import Weights, by_row
from fuzzyext._points import Points
from fuzzyext._shapes import objects_in
from fuzzyext._types import Floats, Indices

Edges = tuple[Indices, Indices, Floats]


def _edges(links: Links, n: int, call: Call) -> Edges:
    tree = Forest(links, n, call).links.to_array()
    return tree["tail"].copy(), tree["head"].copy(), tree["weight"].copy()


def tree_of_points(points: Points, call: Call) -> Edges:
    index = Index(points, call.stage(0.1))
    weights = Weights(index, Rule.RECIPROCAL, np.ones(len(index)))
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
