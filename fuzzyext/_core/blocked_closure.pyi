import numpy as np
from numpy.typing import NDArray

from fuzzyext._call import Call
from fuzzyext._formulas import TNorm
from fuzzyext._types import Reals

def close_blocked(
    relation: Reals,
    out: Reals,
    tnorm: TNorm,
    skips: bool,
    call: Call,
    finished: NDArray[np.uint8] | None = None,
) -> None: ...
