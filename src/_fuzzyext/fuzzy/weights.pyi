from typing import final

from _fuzzyext.graph.links import Links, Pairing
from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats, Indices

@final
class Weights:
    pairing: Pairing
    def __init__(
        self, index: Index, pairing: Pairing, divisors: Floats, names: Indices | None = None
    ) -> None: ...

def by_row(links: Links, order: Indices, twin: Indices) -> Links: ...
