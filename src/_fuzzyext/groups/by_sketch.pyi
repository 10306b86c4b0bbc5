import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.points import Points
from fuzzyext._model.types import Indices, Integers
from fuzzyext._runtime.call import Call

def sets_of_sketches(
    points: Points,
    limit: float,
    sketches: NDArray[np.int16],
    sketch_limit: int,
    leading: int,
    border: int,
    call: Call,
) -> tuple[Integers, Indices]: ...
