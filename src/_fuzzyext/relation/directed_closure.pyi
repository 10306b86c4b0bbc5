import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

def close_rows(relation: Reals, out: Reals, finished: NDArray[np.uint8], call: Call) -> None: ...
