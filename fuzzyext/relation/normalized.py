"""The paper's formula 4: from distances to a fuzzy relation."""

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.arrays import writable
from fuzzyext._input.matrices import distances
from fuzzyext._model.formulas import Conversion
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate

_ADVICE = "cluster(D, metric='precomputed') needs no such matrix"


def normalized_similarity(
    D: ArrayLike,
    *,
    out: Reals | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Reals:
    """R[i, j] = 1 - D[i, j] / max(D[i]), unrounded. A row of zeros becomes a row of ones.

    D is square, symmetric or not, or condensed. `out` is a C-contiguous float64 or float32 array
    to fill; `out=D` works in place.
    """
    with Call(n_jobs, progress) as call:
        values = distances(D, "D", call).values
        shape = (objects_in(values),) * 2
        if out is None:
            result = allocate(shape, "the relation", _ADVICE)
        else:
            result = writable("out", out, shape, np.float64, np.float32)
            if np.may_share_memory(result, values) and not _same_view(result, values):
                raise ValueError("out must be D itself, or share no memory with it")
        if values.ndim == 1:
            wide = result.dtype == np.float64
            values = square_form(values, result if wide else allocate(shape, "D", _ADVICE))
        _backend.active.relation.convert(values, Conversion.ROW_SHORTFALL, 0, result, call)
    return result if out is None else out


def _same_view(first: Reals, second: Reals) -> bool:
    return (first.ctypes.data, first.strides) == (second.ctypes.data, second.strides)
