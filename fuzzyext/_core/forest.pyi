from collections.abc import Sequence

from fuzzyext._call import Call
from fuzzyext._core.links import Links
from fuzzyext._types import Floats, Indices

class Forest:
    links: Links
    size: int
    def __init__(self, links: Links, size: int, call: Call) -> None: ...
    def level_of(self, points: Sequence[int]) -> float: ...

def merge_list(
    links: Links, size: int, top: float, call: Call
) -> tuple[Indices, Indices, Floats]: ...
