"""Array types shared by the whole package."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Reals = NDArray[np.floating[Any]]  # float32 or float64
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]
Selection = slice | NDArray[np.integer[Any]]  # of rows; a slice has no step

Method = Literal["mutual", "reciprocal", "unilateral", "global"]
Scale = Literal["zscore", "minmax", "range", "max"]
MetricFunction = Callable[[Floats, Floats], float]
Measure = Callable[[int, Indices], Floats]  # the distances from one object to some others
Decimals = int | Literal["auto"] | None
