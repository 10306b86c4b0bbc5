from collections.abc import Sequence
from typing import final

from _fuzzyext.graph.links import Links
from fuzzyext._model.types import Indices
from fuzzyext._runtime.call import Call

@final
class Forest:
    links: Links
    size: int
    def __init__(self, links: Links, size: int, call: Call) -> None: ...
    def classes_at(self, points: Indices, weight: float) -> Indices: ...
    def height_of(self, points: Sequence[int]) -> float: ...
