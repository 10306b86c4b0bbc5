from collections.abc import Sequence

from fuzzyext._core.forest import Forest
from fuzzyext._core.links import Links

def reduced(parts: Sequence[Links], forest: Forest, expected: int) -> Links: ...
