"""Finds two-valued rows, and packs them where counting bits gives the very same distances."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import strips
from fuzzyext._model.points import Fold
from fuzzyext._model.rows import BitRows
from fuzzyext._model.types import Floats

Extremes = tuple[float, float]

_WORD = 64
_MOST_FEATURES = 2**16 - 1  # the core numbers them in 16 bits, and needs one number more
_FEWEST_FLAGS = 8  # features; with fewer there are at most 128 distinct rows
_FEWEST_VALUES = 64  # with fewer, the boxes of a kd-tree may save more than counting would


def _no_bits(values: NDArray[Any], off: float, on: float) -> BitRows:
    n, width = values.shape
    return BitRows(np.zeros((n, -(-width // _WORD)), np.uint64), width, off, on)


def _store(flags: NDArray[np.bool_], rows: BitRows, part: slice) -> None:
    packed = np.packbits(flags, axis=1, bitorder="little")
    rows.words.view(np.uint8)[part, : packed.shape[1]] = packed


def non_zeros(values: NDArray[Any]) -> BitRows | Floats:
    """1 for each value that is not 0. Only the width decides whether they are packed."""
    if not _FEWEST_FLAGS <= values.shape[1] <= _MOST_FEATURES:
        return (values != 0).astype(np.float64)
    rows = _no_bits(values, 0.0, 1.0)
    for part in strips(values):
        _store(values[part].astype(np.bool_, copy=False), rows, part)
    return rows


def _two_valued(values: NDArray[Any], extremes: Extremes, off: float, on: float) -> BitRows | None:
    low, high = map(values.dtype.type, extremes)  # exactly, and quick to compare with
    rows = _no_bits(values, off, on)
    for part in (slice(1), *strips(values)):  # the first row alone settles most cases
        is_high = values[part] == high
        if not (is_high | (values[part] == low)).all():
            return None
        _store(is_high if extremes[1] == on else ~is_high, rows, part)
    return rows


def _sums_exactly(gap: float) -> bool:
    """With 16 bits in the gap its square has 32, and a sum of those 48: nothing is rounded."""
    return math.ldexp(math.frexp(gap)[0], 16).is_integer()


def packed(tables: list[NDArray[Any]], extremes: list[Extremes], fold: Fold) -> list[BitRows]:
    """Each table as bits, if they all hold the same two values; else none of them."""
    width = tables[0].shape[1]
    if not _FEWEST_VALUES <= width <= _MOST_FEATURES:
        return []
    ends = sorted({end for pair in extremes for end in pair})
    if len(ends) != 2:
        return []
    off, on = ends
    if fold != Fold.MISMATCHES and not (
        fold in (Fold.SQUARES, Fold.ABSOLUTES) and _sums_exactly(on - off)
    ):
        return []
    found = [_two_valued(*each, off, on) for each in zip(tables, extremes, strict=True)]
    bits = [rows for rows in found if rows is not None]
    return bits if len(bits) == len(tables) else []
