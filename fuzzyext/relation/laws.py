"""The laws of a fuzzy equivalence, and where a relation breaks them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.matrices import asymmetric_pair, square
from fuzzyext._input.options import choice
from fuzzyext._model.formulas import TNorm
from fuzzyext._model.types import Floats, Integers, Reals
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate
from fuzzyext.relation._tnorms import TNormName, grades, named_tnorm

Law = Literal["reflexive", "symmetric", "transitive"]

_LAWS: tuple[Law, ...] = get_args(Law)
_FIRST_STRIP, _STRIP = 24, 384  # rows examined at a time


@dataclass(frozen=True)
class Violation:
    """A broken law, and the row numbers that show it: (i, i), (i, j), or the path (i, k, j)."""

    law: Law
    objects: tuple[int, ...]
    message: str

    def __str__(self) -> str:
        return self.message


def find_violation(
    R: ArrayLike,
    law: Law | None = None,
    *,
    tnorm: TNormName = "min",
    tolerance: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Violation | None:
    """The first place where the square matrix R breaks a law, or None if it keeps it.

    Args:
        law: "reflexive", "symmetric" or "transitive"; by default all three, in that order.
        tnorm: Transitive means R[i, j] ≥ tnorm(R[i, k], R[k, j]).
        tolerance: The largest difference that is ignored; by default, rounding noise.
    """
    laws = _LAWS if law is None else (choice("law", law, _LAWS),)
    norm, matrix = named_tnorm(tnorm), square(R, "R", keep_float32=True)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance < math.inf):
        raise ValueError(f"tolerance must be a finite number of at least 0; got {tolerance!r}")
    found = None
    with Call(n_jobs, progress) as call:
        low, high = matrix.extremes(call, infinite=True)
        if tolerance is None:
            tolerance = matrix.noise * min(max(-low, high), 1)
        if "reflexive" in laws:
            found = _irreflexive(matrix.values, tolerance)
        if "symmetric" in laws and not found:
            found = _asymmetric(matrix.values, tolerance, call)
        if "transitive" in laws and not found:
            found = _intransitive(grades(matrix, norm, call), norm, tolerance, call)
    return found


def is_reflexive(R: ArrayLike, *, tolerance: float | None = None) -> bool:
    """Whether R[i, i] = 1 for every i. `find_violation` shows where it is not."""
    return not find_violation(R, "reflexive", tolerance=tolerance)


def is_symmetric(
    R: ArrayLike, *, tolerance: float | None = None, n_jobs: int | None = None
) -> bool:
    """Whether R[i, j] = R[j, i] for every pair. `find_violation` shows where it is not."""
    return not find_violation(R, "symmetric", tolerance=tolerance, n_jobs=n_jobs)


def is_transitive(
    R: ArrayLike,
    *,
    tnorm: TNormName = "min",
    tolerance: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> bool:
    """Whether R ∘ R ≤ R. `find_violation` shows where it is not."""
    return not find_violation(
        R, "transitive", tnorm=tnorm, tolerance=tolerance, n_jobs=n_jobs, progress=progress
    )


def is_equivalence(
    R: ArrayLike,
    *,
    tnorm: TNormName = "min",
    tolerance: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> bool:
    """Whether R is reflexive, symmetric and transitive. `find_violation` shows where it is not."""
    return not find_violation(R, tnorm=tnorm, tolerance=tolerance, n_jobs=n_jobs, progress=progress)


def _entry(relation: Reals, i: int, j: int) -> str:
    return f"R[{i}, {j}] = {relation[i, j]!s}"


def _excess(first: Reals, second: Reals) -> Floats:
    """first - second. Equal infinities give NaN, which exceeds no tolerance."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.subtract(first, second, dtype=np.float64)


def _irreflexive(relation: Reals, tolerance: float) -> Violation | None:
    wrong = np.abs(relation.diagonal().astype(np.float64) - 1) > tolerance
    if not wrong.any():
        return None
    i = int(wrong.argmax())
    return Violation("reflexive", (i, i), f"not reflexive: {_entry(relation, i, i)}")


def _asymmetric(relation: Reals, tolerance: float, call: Call) -> Violation | None:
    if not (pair := asymmetric_pair(relation, tolerance, call)):
        return None
    i, j = pair
    message = f"not symmetric: {_entry(relation, i, j)} but {_entry(relation, j, i)}"
    return Violation("symmetric", pair, message)


def _intransitive(relation: Reals, tnorm: TNorm, tolerance: float, call: Call) -> Violation | None:
    for rows in _suspect_rows(relation, tnorm, tolerance, call):
        strip = relation[rows]
        composed = np.empty_like(strip)
        _backend.active.relation.compose(strip, relation, tnorm, composed, call)
        wrong = _excess(composed, strip) > tolerance
        if wrong.any():
            row, j = divmod(int(wrong.argmax()), len(relation))
            i = int(rows[row])
            k = int(tnorm.of(relation[i], relation[:, j]).argmax())
            path = f"{_entry(relation, i, k)} and {_entry(relation, k, j)}"
            message = f"not transitive: {path} but {_entry(relation, i, j)}"
            return Violation("transitive", (i, k, j), message)
    return None


def _suspect_rows(
    relation: Reals, tnorm: TNorm, tolerance: float, call: Call
) -> Iterator[Integers]:
    """Strips of the rows where a violation may start, in order. Sets the stages of `call`."""
    n = len(relation)
    call.stage(0)
    yield np.arange(min(n, _FIRST_STRIP))  # most relations that fail do so here
    closure = _cheap_closure(relation, tnorm, call.stage(0.5)) if n > _STRIP else None
    for top in range(_FIRST_STRIP, n, _STRIP):
        strip = slice(top, min(top + _STRIP, n))
        rows = np.arange(strip.start, strip.stop)
        if closure is not None:  # it is at least R ∘ R
            rows = rows[(closure[strip] != relation[strip]).any(axis=1)]
            rows = rows[(_excess(closure[rows], relation[rows]) > tolerance).any(axis=1)]
        call.stage(strip.stop / n)
        if rows.size:
            yield rows


def _cheap_closure(relation: Reals, tnorm: TNorm, call: Call) -> Reals | None:
    """The closure, if it is likely to cost far less than R ∘ R and there is room for it."""
    if tnorm != TNorm.MINIMUM:
        return None
    try:
        closure = allocate(relation.shape, "the closure", "", relation.dtype)
    except MemoryError:
        return None
    _backend.active.relation.close(relation, tnorm, closure, call)
    return closure
