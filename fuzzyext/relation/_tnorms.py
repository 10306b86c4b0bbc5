"""T-norms by name, and the values that each of them takes."""

from typing import Literal

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.options import choice
from fuzzyext._model.formulas import TNorm
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

TNormName = Literal["min", "product", "lukasiewicz"]

_TNORMS = {"min": TNorm.MINIMUM, "product": TNorm.PRODUCT, "lukasiewicz": TNorm.LUKASIEWICZ}


def named_tnorm(name: object) -> TNorm:
    return _TNORMS[choice("tnorm", name, _TNORMS)]


def grades(matrix: Numbers, tnorm: TNorm, call: Call, out: Reals | None = None) -> Reals:
    """The checked values. If rounding noise has to be removed, they go to `out` or to a copy."""
    low, high = matrix.extremes(call, infinite=True)
    if tnorm == TNorm.MINIMUM or 0 <= low <= high <= 1:
        return matrix.values
    least, greatest = -matrix.noise, 1 + matrix.noise
    if low < least or high > greatest:
        matrix.refuse(
            lambda v: (v.astype(float) < least) | (v.astype(float) > greatest),
            f"tnorm={tnorm.name.lower()!r} needs values from 0 to 1",
        )
    return matrix.values.clip(0, 1, out=out)  # a cycle would raise 1 + 2e-16 to any power
