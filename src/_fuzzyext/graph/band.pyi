from collections.abc import Sequence
from typing import final

from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links

@final
class Band:
    def __init__(
        self, forest: Forest, directed: bool, expected: int = 0, known: Band | None = None
    ) -> None: ...

def band_of(parts: Sequence[Links], forest: Forest, directed: bool, expected: int = 0) -> Band: ...
def reduced(parts: Sequence[Links], forest: Forest, expected: int) -> Links: ...
