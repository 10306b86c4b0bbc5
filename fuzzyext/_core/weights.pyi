from fuzzyext._core.index import Index
from fuzzyext._core.links import Links, Rule
from fuzzyext._types import Floats, Indices

class Weights:
    rule: Rule
    def __init__(
        self, index: Index, rule: Rule, divisors: Floats, names: Indices | None = None
    ) -> None: ...

def by_row(links: Links, order: Indices, twin: Indices) -> Links: ...
