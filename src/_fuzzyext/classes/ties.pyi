import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call

def survey(distances: Floats, call: Call) -> tuple[Indices, Floats, Floats]: ...
def averaged(
    values: Floats, nearest: Indices, inside: Indices, steps: int, call: Call
) -> Floats: ...
def tie(
    neighbours: Neighbours, inside: Indices, call: Call
) -> tuple[Integers, Indices, NDArray[np.float32], Indices]: ...
