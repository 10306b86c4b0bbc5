"""The steps of `partition`, from the neighbours on. Dask takes them too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.partitioning._bridges import Among
from fuzzyext.partitioning._degrees import fences_of, firmness_of, typicality
from fuzzyext.partitioning._few import FEW, level_labels
from fuzzyext.partitioning._graph import network_of
from fuzzyext.partitioning._merging import Merging, best_rows
from fuzzyext.partitioning._model import Belonging
from fuzzyext.partitioning._settling import settle
from fuzzyext.partitioning._tree import Growth


class Findings(NamedTuple):
    objects: Belonging  # by position
    order: Indices
    neighbours: int
    fences: Floats
    representatives: Indices
    links: Callable[[], tuple[Indices, Floats]]  # as `Growth.links`


class Request(NamedTuple):
    wanted: int | None  # the number of classes
    min_mass: float


def find(
    found: Neighbours,
    weights: Floats | None,
    request: Request,
    among: Among,
    paper: Callable[[Indices], Hierarchy],
    call: Call,
) -> Findings:
    """`found` has lengths, and `paper` gives the paper's hierarchy of the objects of some rows."""
    n, min_mass = len(found.order), request.min_mass
    wanted = request.wanted and min(request.wanted, n)
    if n == len(found.twins) and weights is None:
        mass = np.ones(n)
    else:
        mass = np.bincount(found.twins, weights)[found.order].astype(np.float64)
    if n <= FEW:
        by_row = found.order.argsort()
        order, mass = found.order[by_row], mass[by_row]
        everyone, hierarchy = among(order, FEW).in_row_order(), paper(order)
        labels = level_labels(hierarchy, everyone, mass, wanted, min_mass)
        lengths = everyone.distances[:, 0] if everyone.distances.size else np.zeros(n)
        shares, scores, neighbours = np.ones(n), hierarchy._joins.centrality(), 1
        links = _links_of(hierarchy, order)
    else:
        order, network = found.order, network_of(found, mass, call.stage(0.7))
        del found  # its memory is needed
        merging = Merging(network, wanted or 1, min_mass, call.stage(0.85))
        merging.find_classes(wanted, among)
        count = len(merging)
        labels, shares, hosts = settle(network, merging.labels(), count, min_mass, call.stage(0.98))
        merging.finish()
        links = Growth(merging.rounds, order, hosts, count).links
        lengths, neighbours = network.lengths, network.neighbours
        scores = network.vertices.broad * network.vertices.sharp * shares
    return _with_degrees(order, labels, shares, lengths, scores, mass, min_mass, neighbours, links)


def _links_of(hierarchy: Hierarchy, rows: Indices) -> Callable[[], tuple[Indices, Floats]]:
    joins = hierarchy._joins
    return lambda: (rows[np.stack([joins.order, joins.parent[joins.order]])], joins.heights())


def _with_degrees(
    order: Indices,
    labels: Indices,
    shares: Floats,
    lengths: Floats,
    scores: Floats,
    mass: Floats,
    min_mass: float,
    neighbours: int,
    links: Callable[[], tuple[Indices, Floats]],
) -> Findings:
    count = int(labels.max()) + 1
    fences = fences_of(labels, lengths, count)
    if min_mass:  # a class that would be too light without its strays has none
        firm = np.bincount(labels, mass * (lengths <= fences[labels]))
        np.maximum.at(fences, labels, np.where(firm[labels] < min_mass, lengths, 0))
    own_fences = fences[labels]
    is_stray = lengths > own_fences
    firmness = firmness_of(fences, np.bincount(labels), neighbours)
    strength = shares * typicality(lengths, own_fences) * firmness[labels]
    representatives = best_rows(labels, np.where(is_stray, -np.inf, scores), order, count)[0]
    objects = Belonging(labels.astype(np.int64), strength, lengths, is_stray)
    return Findings(objects, order, neighbours, fences, representatives, links)
