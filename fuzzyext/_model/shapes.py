"""Square and condensed layouts of a symmetric matrix with a zero diagonal."""

import math
from collections.abc import Callable

import numpy as np

from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call


def objects_in(matrix: Floats) -> int:
    """The n of a square matrix, or of a condensed one with n(n-1)/2 entries."""
    return len(matrix) if matrix.ndim == 2 else (1 + math.isqrt(1 + 8 * len(matrix))) // 2


def pair_at(index: int, n: int) -> tuple[int, int]:
    """The row and column of one entry of a condensed matrix."""
    from_end = n * (n - 1) // 2 - 1 - index
    row = n - 2 - (math.isqrt(1 + 8 * from_end) - 1) // 2
    return row, index - row * (2 * n - row - 1) // 2 + row + 1


def entries(matrix: Floats, i: int, others: Indices | Integers) -> Floats:
    """The entries between one object and some others, read above the diagonal."""
    low, high = np.minimum(others, i, dtype=np.int64), np.maximum(others, i)
    if matrix.ndim == 2:
        return matrix[low, high]
    return matrix[low * (2 * objects_in(matrix) - low - 3) // 2 + high - 1]


def square_form(condensed: Floats, out: Floats) -> Floats:
    n, start = len(out), 0
    for i in range(n):
        out[i, i] = 0
        out[i, i + 1 :] = out[i + 1 :, i] = condensed[start : start + n - 1 - i]
        start += n - 1 - i
    return out


def condensed_form(square: Floats) -> Floats:
    return np.concatenate([row[i + 1 :] for i, row in enumerate(square)])


def fill_condensed(
    measure: Callable[[int, Indices], Floats], n: int, out: Floats, call: Call
) -> Floats:
    """`measure(i, columns)` gives the entries of row i, and is asked for each pair once."""
    start = 0
    for i in range(n - 1):
        out[start : start + n - 1 - i] = measure(i, np.arange(i + 1, n, dtype=np.int32))
        start += n - 1 - i
        call.report(start / len(out))
    return out
