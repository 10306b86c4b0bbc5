"""The composition of relations, and the paper's second step: the transitive closure."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext import _backend
from fuzzyext._input.arrays import Numbers, numbers, writable
from fuzzyext._input.frames import is_reordering
from fuzzyext._input.matrices import check_count, square
from fuzzyext._input.options import choice
from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call, Progress
from fuzzyext._runtime.machine import allocate
from fuzzyext.relation._tnorms import TNormName, grades, named_tnorm

Algorithm = Literal["auto", "blocked"]

_ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)


def transitive_closure(
    R: ArrayLike,
    *,
    inplace: bool = False,
    algorithm: Algorithm = "auto",
    tnorm: TNormName = "min",
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Reals:
    """R ∪ R² ∪ ... ∪ Rⁿ: the strength of the strongest path from each object to each other.

    Args:
        R: Any square matrix without NaN, directed or not. The diagonal is not assumed. float32
            stays float32.
        inplace: Overwrites and returns R, a C-contiguous float32 or float64 array. If the call is
            interrupted, calling again gives the right result.
        algorithm: Under "min", "auto" takes O(n²) time if R is symmetric, and usually little more
            if not. "blocked" forces the O(n³) kernel. The result is the same.
        tnorm: The strength of two arcs in a row: "min", or for values from 0 to 1, "product" or
            "lukasiewicz".
    """
    norm, algorithm = named_tnorm(tnorm), choice("algorithm", algorithm, _ALGORITHMS)
    out = writable("R", R, None, np.float32, np.float64) if inplace else None
    matrix = square(R, "R", keep_float32=True)
    if out is None:
        advice = "inplace=True and cluster_relation(R) need no second matrix"
        out = allocate(matrix.values.shape, "the closure", advice, matrix.values.dtype)
    kernels = _backend.active.relation
    with Call(n_jobs, progress) as call:
        close = kernels.close if algorithm == "auto" else kernels.close_blocked
        close(grades(matrix, norm, call, out), norm, out, call)
    return np.asanyarray(R) if inplace else out


def compose(
    A: ArrayLike,
    B: ArrayLike,
    *,
    tnorm: TNormName = "min",
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Reals:
    """The max-t product: entry [i, j] is the greatest tnorm(A[i, k], B[k, j]) over k.

    Shapes are as for `A @ B`, so either may be a vector: a fuzzy set. The result is float32 if
    both are. `tnorm` is "min", or for values from 0 to 1, "product" or "lukasiewicz".
    """
    norm, first, second = named_tnorm(tnorm), _factor(A, "A"), _factor(B, "B")
    shape_a, shape_b = first.values.shape, second.values.shape
    terms = shape_b[0]
    if shape_a[-1] != terms:
        raise ValueError(
            f"A must have as many columns as B has rows; got shapes {shape_a} and {shape_b}"
        )
    if is_reordering(first.column_names, second.row_labels()):
        raise ValueError("the rows of B are not in the order of A's columns; pass B.loc[A.columns]")
    dtype = np.promote_types(first.values.dtype, second.values.dtype)
    out = allocate(shape_a[:-1] + shape_b[1:], "the composition", "pass fewer rows of A", dtype)
    with Call(n_jobs, progress) as call:
        left = grades(_as_matrix(first, (-1, terms)), norm, call).astype(dtype, copy=False)
        right = grades(_as_matrix(second, (terms, -1)), norm, call).astype(dtype, copy=False)
        _backend.active.relation.compose(left, right, norm, out.reshape(len(left), -1), call)
    return out if out.ndim else out[()]


def _factor(data: Any, name: str) -> Numbers:
    factor = numbers(data, name, keep_float32=True)
    shape = factor.values.shape
    if len(shape) not in (1, 2) or 0 in shape:
        raise ValueError(f"{name} must be a matrix or a vector, and not empty; got shape {shape}")
    check_count(shape[0], name)
    return factor


def _as_matrix(factor: Numbers, shape: tuple[int, int]) -> Numbers:
    values = factor.values
    return factor if values.ndim == 2 else factor._replace(values=values.reshape(shape))
