"""SciPy sparse matrices as observations. Only a user's function is given dense rows."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import NOT_FINITE, SERIAL, Numbers, is_sparse, numbers, worded
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.scaling import ColumnMap, column_map
from fuzzyext._model.rows import SparseRows
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

_MOST_FEATURES = 2**31 - 1  # the core numbers them in 32 bits


class SparseNumbers(Numbers):
    """`values` is a float64 CSR array, sorted within rows, with no repeated entry and no zero."""

    def refuse(self, is_bad: Callable[[Reals], NDArray[np.bool_]], cause: str) -> NoReturn:
        matrix: Any = self.values
        at = int(is_bad(matrix.data).argmax())
        row = int(matrix.indptr.searchsorted(at, "right")) - 1
        cell = row * matrix.shape[1] + int(matrix.indices[at])
        raise self.fault(worded(matrix.data[at]), cell, cause)

    def extremes(self, call: Call = SERIAL, *, infinite: bool = False) -> tuple[float, float]:
        """With 0 among the values."""
        matrix: Any = self.values
        low, high = float(matrix.data.min(initial=0)), float(matrix.data.max(initial=0))
        if not -math.inf < low <= high < math.inf:
            self.refuse(lambda v: ~np.isfinite(v), NOT_FINITE)
        return low, high

    def dense(self, rows: int | list[int]) -> Floats:
        matrix: Any = self.values
        return matrix[[rows]].toarray()[0] if isinstance(rows, int) else matrix[rows].toarray()


def _csr(data: Any, shape: tuple[int, ...] | None = None) -> Any:
    return import_module("scipy.sparse").csr_array(data, shape=shape)


def sparse_numbers(data: Any, name: str) -> SparseNumbers:
    """Shares the caller's arrays where it can, and never changes them."""
    if data.shape[1] > _MOST_FEATURES:
        fault = f" has {data.shape[1]:,} columns; the limit is {_MOST_FEATURES:,}"
        raise InputError(Argument(name), fault)
    given = data.tocsr()
    # A new matrix has no stale flags, and keeps SciPy's tidying in place from the caller's.
    try:
        matrix = _csr((given.data, given.indices, given.indptr), given.shape)
        matrix.check_format()
    except ValueError as error:
        raise InputError(Argument(name), f" is a damaged sparse matrix: {error}") from None
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    entries = numbers(matrix.data, name)
    matrix.data = entries.values
    return SparseNumbers(name, matrix, entries.noise)


def sparse_rows(table: Numbers) -> SparseRows:
    """A dense table too, for its distances to a sparse one."""
    matrix: Any = table.values if is_sparse(table.values) else _csr(table.values.astype(np.float64))
    return SparseRows(
        np.ascontiguousarray(matrix.indptr, np.int64),
        np.ascontiguousarray(matrix.indices, np.int32),
        matrix.data,
        matrix.shape[1],
    )


def narrowed(*parts: Any) -> list[Floats]:
    """A few rows, dense or sparse, in just the columns that any of them has; and one of zeros."""
    matrices = [_csr(part.astype(np.float64)) for part in parts]
    used = np.unique(np.concatenate([matrix.indices for matrix in matrices]))
    return [
        _csr(
            (m.data, used.searchsorted(m.indices), m.indptr), (m.shape[0], len(used) + 1)
        ).toarray()
        for m in matrices
    ]


def sparse_column_map(table: Numbers, scale: object) -> ColumnMap:
    """Only "max" leaves zeros where they are."""
    if not (isinstance(scale, str) and scale.lower() == "max"):
        raise InputError(
            Argument("scale"),
            f" is {scale!r}, but sparse rows take only ",
            Argument("scale", "max"),
            ": the other scalings shift the zeros",
        )
    matrix: Any = table.values
    low, high = (end(axis=0).toarray().ravel() for end in (matrix.min, matrix.max))
    return column_map(matrix, scale, (low, high))


def sparse_scaled(table: Numbers, scaling: ColumnMap) -> Numbers:
    if scaling.origin.any() or scaling.shift.any():
        fault = " is sparse, but the fitted scaling shifts its zeros: pass it as a dense array"
        raise InputError(Argument(table.name), fault)
    matrix: Any = table.values.copy()
    by_entry = ColumnMap(*(part[matrix.indices] for part in scaling))
    matrix.data = by_entry(matrix.data[None, :])[0]
    matrix.eliminate_zeros()
    return table._replace(values=matrix)
