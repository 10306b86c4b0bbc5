from fuzzyext._core.forest import Forest
from fuzzyext._core.index import Index
from fuzzyext._core.links import Links
from fuzzyext._core.weights import Weights

def search_band(
    index: Index,
    weights: Weights,
    forest: Forest,
    searched: bytearray | None,
    room: int,
    serial: bool = False,
) -> tuple[Links, bytearray | None]: ...
