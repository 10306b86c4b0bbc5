import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def sketch_limit(limit: float, reach: float, coordinates: int) -> int: ...
def sketches(
    points: Points, centre: Floats, reach: float, directions: Floats, call: Call
) -> NDArray[np.int16]: ...
