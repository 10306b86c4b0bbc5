import numpy as np
from numpy.typing import NDArray

from fuzzyext._call import Call
from fuzzyext._types import Reals

def close_rows(relation: Reals, out: Reals, finished: NDArray[np.uint8], call: Call) -> None: ...
