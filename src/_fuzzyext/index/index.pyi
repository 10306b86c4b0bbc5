from typing import final

from fuzzyext._model.points import Points
from fuzzyext._model.types import Indices
from fuzzyext._runtime.call import Call

@final
class Index:
    order: Indices
    twins: Indices
    threads: int
    is_bulky: bool
    def __init__(
        self, points: Points, call: Call, border: int = 0, small: bool = False
    ) -> None: ...
    def __len__(self) -> int: ...
    def rearranged(self, positions: Indices) -> Index: ...
