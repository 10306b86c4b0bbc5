from collections.abc import Sequence

from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links

def reduced(parts: Sequence[Links], forest: Forest, expected: int) -> Links: ...
