"""Chooses among the compiled closures."""

import numpy as np

from _fuzzyext.pairs.symmetry import is_symmetric
from _fuzzyext.relation import blocked_closure
from _fuzzyext.relation.composition import compose
from _fuzzyext.relation.conversion import convert
from _fuzzyext.relation.directed_closure import close_rows
from _fuzzyext.relation.symmetric_closure import close_symmetric
from fuzzyext._model.formulas import TNorm
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

__all__ = ["close", "close_blocked", "compose", "convert"]

# With fewer objects than these the blocked kernel is the fastest.
_LEAST_SYMMETRIC = 40
_LEAST_DIRECTED = 600
_MIRRORED_ROWS = 128


def close_blocked(
    relation: Reals, tnorm: TNorm, out: Reals, call: Call, skips: bool = False
) -> None:
    # The two directions of a path group its factors differently, and so round differently.
    mirror = tnorm == TNorm.PRODUCT and is_symmetric(relation, 0, call)
    blocked_closure.close_blocked(relation, out, tnorm, skips, call)
    if mirror:
        for top in range(0, len(out), _MIRRORED_ROWS):
            rows = out[top : top + _MIRRORED_ROWS]
            np.maximum(rows, out[:, top : top + _MIRRORED_ROWS].T, out=rows)


def close(relation: Reals, tnorm: TNorm, out: Reals, call: Call) -> None:
    n = len(relation)
    if tnorm == TNorm.MINIMUM and n >= _LEAST_SYMMETRIC and is_symmetric(relation, 0, call):
        close_symmetric(relation, out, call)
    elif tnorm != TNorm.MINIMUM or n < _LEAST_DIRECTED:
        close_blocked(relation, tnorm, out, call, skips=True)
    else:
        finished = np.zeros(n, np.uint8)
        close_rows(relation, out, finished, call)
        if not finished.all():
            blocked_closure.close_blocked(relation, out, tnorm, True, call, finished)
