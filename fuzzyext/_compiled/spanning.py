"""Exact minimum spanning trees in linear memory: (tails, heads, heights), heights ascending."""

import numpy as np

from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing
from _fuzzyext.pairs.row_boruvka import spanning_links
from fuzzyext._compiled.passes import connecting_links
from fuzzyext._compiled.surveyed import pairs_of
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

Edges = tuple[Indices, Indices, Floats]


def _edges(links: Links, n: int, call: Call) -> Edges:
    links = Forest(links, n, call).links
    links.sort_by_weight(call)
    tree = links.to_array()
    return tree["tail"].copy(), tree["head"].copy(), tree["weight"].copy()


def tree_of_points(points: Points, call: Call) -> Edges:
    pairs = pairs_of(points, call, with_maxima=False)
    pairs.weigh(Pairing.RECIPROCAL, np.ones(pairs.size))
    return _edges(pairs.by_object(connecting_links(pairs, call)), pairs.count, call)


def tree_of_distances(distances: Floats, call: Call) -> Edges:
    n = objects_in(distances)
    return _edges(spanning_links(distances, n, call), n, call)
