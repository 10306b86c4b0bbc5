from collections.abc import Sequence
from enum import IntEnum
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fuzzyext._runtime.call import Call

LINK: np.dtype[np.void]

class Pairing(IntEnum):
    MUTUAL = 0
    RECIPROCAL = 1
    UNILATERAL = 2

@final
class Links:
    def __len__(self) -> int: ...
    def to_array(self) -> NDArray[Any]: ...
    def sort_by_weight(self, call: Call) -> None: ...

def from_array(array: NDArray[Any]) -> Links: ...
def joined(parts: Sequence[Links], call: Call) -> Links: ...
