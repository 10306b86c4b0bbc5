"""Fuzzy relations by their definitions."""

import numpy as np

from fuzzyext._fallback.exponential import decay
from fuzzyext._model.formulas import Conversion, TNorm
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

_BLOCK = 1 << 16  # entries at a time, so that a closure in place needs no second matrix


def compose(left: Reals, right: Reals, tnorm: TNorm, out: Reals, call: Call) -> None:
    """Fills `out` with the max-t composition, with no -0. All three have one type."""
    for i, row in enumerate(left):
        out[i] = tnorm.of(row[:, None], right).max(axis=0) + 0.0
        call.report(i / len(left))


def close_blocked(relation: Reals, tnorm: TNorm, out: Reals, call: Call) -> None:
    """Fills `out`, which may be `relation`, with the transitive closure, with no -0.

    Warshall's recurrence. Whenever it stops, `relation` still has the same closure.
    """
    np.add(relation, 0.0, out=out)
    strips = np.array_split(out, 1 + out.size // _BLOCK)
    for k in range(len(out)):
        for rows in strips:
            np.maximum(rows, tnorm.of(rows[:, k, None], out[k]), out=rows)
        call.report(k / len(out))


close = close_blocked  # by any algorithm


def close_max_min(relation: Reals, call: Call) -> None:
    close(relation, TNorm.MINIMUM, relation, call)


def convert(
    matrix: Floats, conversion: Conversion, constant: float, out: Reals, call: Call
) -> None:
    """Fills `out`, which may be `matrix`, with similarities."""
    totals = matrix.diagonal().copy()
    for i, x in enumerate(matrix):
        match conversion:
            case Conversion.ROW_SHORTFALL:
                out[i] = 1 - x / (x.max() or 1)
            case Conversion.SHORTFALL:
                out[i] = 1 - x / constant
            case Conversion.LINEAR:
                out[i] = 1 - constant * x
            case Conversion.DECAY:
                out[i] = decay(x)
            case Conversion.QUOTIENT:
                out[i] = x / constant
            case Conversion.DICE:
                out[i] = _share(2 * x, totals[i] + totals)
            case Conversion.TANIMOTO:
                out[i] = _share(x, totals[i] + totals - x)


def _share(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.ones_like(part), where=whole != 0).clip(-1, 1)
