from _fuzzyext.graph.links import Pairing
from fuzzyext._model.types import Floats, Indices

def few_merges(
    distances: Floats, n: int, pairing: Pairing, overall: bool
) -> tuple[tuple[Indices, Indices, Floats], float] | None: ...
