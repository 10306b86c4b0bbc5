from _fuzzyext.graph.links import Links, Rule
from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats, Indices

class Weights:
    rule: Rule
    def __init__(
        self, index: Index, rule: Rule, divisors: Floats, names: Indices | None = None
    ) -> None: ...

def by_row(links: Links, order: Indices, twin: Indices) -> Links: ...
