from typing import final

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.points import Points
from fuzzyext._model.types import Indices
from fuzzyext._runtime.call import Call

@final
class Index:
    order: Indices
    twins: Indices
    is_bulky: bool
    is_dense: bool
    features: int
    def __init__(
        self, points: Points, call: Call, border: int = 0, small: bool = False
    ) -> None: ...
    def __len__(self) -> int: ...
    def by_camp(self, camps: NDArray[np.uint8]) -> tuple[Index, Indices]: ...
    def rearranged(self, positions: Indices) -> Index: ...
