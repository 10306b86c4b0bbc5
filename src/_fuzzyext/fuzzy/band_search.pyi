from _fuzzyext.fuzzy.weights import Weights
from _fuzzyext.graph.band import Band
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links
from _fuzzyext.index.index import Index

def search_band(
    index: Index, weights: Weights, forest: Forest, turn: int, room: int, known: Band | None = None
) -> tuple[Links, int | None]: ...
