from fuzzyext._call import Call
from fuzzyext._points import Points
from fuzzyext._types import Indices

class Index:
    order: Indices
    twins: Indices
    threads: int
    is_bulky: bool
    def __init__(
        self, points: Points, call: Call, border: int = 0, small: bool = False
    ) -> None: ...
    def __len__(self) -> int: ...
