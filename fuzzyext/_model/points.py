"""Rows together with the recipe for their distances, as both back ends take them."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from fuzzyext._model.rows import Rows, SparseRows
from fuzzyext._model.types import Floats, Selection


class Fold(IntEnum):
    """What is gathered over the features, in order. simd/metric.pxd has the same codes.

    Under GOWER a row is its values, and then for each a 1 if it is present or a 0 if it is not.
    """

    SQUARES = 0
    ABSOLUTES = 1
    LARGEST = 2
    MISMATCHES = 3
    MINKOWSKI = 4
    CAPPED = 5  # Σ min(|x - y|, 1)
    JACCARD = 6  # the features are 0 or 1
    SORENSEN = 7  # Dice's distance, likewise
    GOWER = 8  # the mean of CAPPED's terms over the features that both rows have
    BRAY_CURTIS = 9
    CANBERRA = 10
    # These measure likeness, for `similarity`: only `pairwise` takes them.
    PRODUCTS = 11  # Σ xy
    MINIMA = 12  # Σ min(x, y)
    GAUSSIANS = 13  # Σ exp(-¾ (x - y)²)
    GEOMETRIC = 14  # Σ min(x, y)² / Σ xy, or 0 for 0 / 0


class Finish(IntEnum):
    """What turns the fold's value into the distance."""

    PLAIN = 0
    ROOT = 1
    HALF = 2
    MEAN = 3
    ARC = 4  # along the sphere on which the points lie, from the squared chord


class Points(NamedTuple):
    rows: Rows  # C-contiguous and finite; no fold of them overflows
    fold: Fold
    finish: Finish
    power: float = 2.0
    exponent: int = 0  # the caller's distances are those of `rows` times 2**exponent
    radius: float = 1.0  # of the sphere, under ARC

    def take(self, chosen: Selection) -> "Points":
        """Some of the points, in the same compact form."""
        return self._replace(rows=self.rows[chosen])

    def stack(self, *others: "Points") -> "Points":
        """These points and then the others, which were prepared together with them."""
        rest: list[Any] = [part.rows for part in others]
        if isinstance(self.rows, np.ndarray):
            return self._replace(rows=np.concatenate([self.rows, *rest]))
        return self._replace(rows=self.rows.stack(*rest))

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.rows, SparseRows)

    def dense(self) -> Floats:
        """The float64 coordinates, for algorithms that need more than distances."""
        assert not isinstance(self.rows, SparseRows), "sparse rows are never made dense"
        if isinstance(self.rows, np.ndarray):
            return self.rows.astype(np.float64, copy=False)
        return self.rows.dense()

    def doubles(self) -> Floats:
        """The values that are stored as float64: no others can be tiny enough to underflow."""
        if isinstance(self.rows, SparseRows):
            return self.rows.values
        is_double = isinstance(self.rows, np.ndarray) and self.rows.dtype == np.float64
        return self.dense() if is_double else np.empty(0)

    def magnified(self, shift: int) -> "Points":
        """With every coordinate times 2**shift."""
        if isinstance(self.rows, SparseRows):
            return self._replace(rows=self.rows.with_values(np.ldexp(self.rows.values, shift)))
        return self._replace(rows=np.ldexp(self.dense(), shift))
