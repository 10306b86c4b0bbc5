import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.formulas import TNorm
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

def close_blocked(
    relation: Reals,
    out: Reals,
    tnorm: TNorm,
    skips: bool,
    call: Call,
    finished: NDArray[np.uint8] | None = None,
) -> None: ...
