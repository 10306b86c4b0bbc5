"""The weights of objects."""

import math
from typing import Any

import numpy as np

from fuzzyext._input import frames
from fuzzyext._input.arrays import Numbers, numbers
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._model.types import Floats

_NAME = "sample_weight"


def sample_weights(data: Any, table: Numbers, count: int) -> Floats | None:
    """A finite weight for each of the table's objects: none is negative, and some are above 0."""
    if data is None:
        return None
    is_series = frames.is_series(data)
    weights = numbers(data.to_frame() if is_series else data, _NAME)
    shape = weights.values.shape[:1] if is_series else weights.values.shape
    if shape != (count,):
        fault = f" must have one number for each of the {count} objects; got shape {shape}"
        raise InputError(Argument(_NAME), fault)
    if is_series and frames.is_reordering(table.row_labels(), weights.row_labels()):
        fault = f" is not in the order of the rows; pass {_NAME}.loc[{table.name}.index]"
        raise InputError(Argument(_NAME), fault)
    values = weights.values.reshape(count)
    wrong = ~((values >= 0) & (values < math.inf))
    if wrong.any():
        row = int(wrong.argmax())
        cause = ": a weight must be finite and not negative or NaN"
        raise InputError(Argument(_NAME), f" has {values[row]} for ", table.row(row), cause)
    with np.errstate(over="ignore"):
        total = values.sum()
    if total == 0:
        raise InputError(Argument(_NAME), " is all zero: at least one weight must be above zero")
    if total == math.inf:
        raise InputError(Argument(_NAME), " has a sum that overflows float64: rescale it")
    return values
