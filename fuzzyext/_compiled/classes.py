"""The passes of `partition`, with the records that the extension modules do not import."""

from _fuzzyext.classes import borders, partners, ties
from _fuzzyext.classes.ties import averaged
from _fuzzyext.classes.unions import components, join, undisturbed
from _fuzzyext.classes.votes import spread
from fuzzyext._model.graphs import (
    BARS,
    BORDER,
    CLASS,
    Choices,
    Graph,
    Order,
    Setting,
    Surroundings,
    Ties,
    Vertices,
)
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

__all__ = [
    "averaged",
    "choose",
    "components",
    "contract",
    "gather",
    "join",
    "spread",
    "survey",
    "tie",
    "undisturbed",
]


def survey(distances: Floats, call: Call) -> Surroundings:
    return Surroundings(*ties.survey(distances, call))


def tie(found: Neighbours, inside: Indices, call: Call) -> Ties:
    return Ties(*ties.tie(found, inside, call))


def gather(ties: Ties, vertices: Vertices, labels: Indices, count: int, call: Call) -> Graph:
    return Graph(*borders.gather(ties, vertices, labels, count, CLASS, BORDER, call))


def contract(graph: Graph, labels: Indices, count: int, call: Call) -> Graph:
    return Graph(*borders.contract(graph, labels, count, call))


def choose(graph: Graph, order: Order, setting: Setting, call: Call) -> Choices:
    return Choices(*partners.choose(graph, order, setting, BARS, call))
