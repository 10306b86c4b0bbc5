"""Rows that are each other's negatives, for which Bray and Curtis would divide by zero."""

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import strips
from fuzzyext._input.errors import Argument, InputError, Place
from fuzzyext._model.types import Floats

Hashes = NDArray[np.int64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as usual


def signed_hashes(rows: Floats) -> Hashes:
    """64 bits for each row. Those of -x are minus those of x, so a row of zeros has 0."""
    hashes = np.empty(len(rows), np.int64)
    for part in strips(rows):
        bits = np.abs(rows[part], dtype=np.float64).view(np.uint64)
        for salt in (np.uint64(0), np.arange(rows.shape[1], dtype=np.uint64), np.uint64(0)):
            bits = (bits ^ (bits >> np.uint64(32)) ^ salt) * _MIXER
        hashes[part] = (bits.view(np.int64) * np.sign(rows[part]).astype(np.int64)).sum(axis=1)
    return hashes


def refuse_opposites(first: Hashes, second: Hashes, names: tuple[str, str] = ("X", "X")) -> None:
    opposed = np.isin(-first, second) & (first != 0)
    if opposed.any():
        i = int(opposed.argmax())
        j = int((second == -first[i]).argmax())
        raise InputError(
            *(Place(f"row {i}", i), " of ", Argument(names[0]), " is the negative of "),
            *(Place(f"row {j}", j), " of ", Argument(names[1])),
            ", so their Bray-Curtis distance is undefined",
        )
