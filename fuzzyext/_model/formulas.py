"""The formulas of fuzzy relations, as both back ends take them.

_fuzzyext/simd/relation_kernels.pxd has the same codes.
"""

from enum import IntEnum

import numpy as np

from fuzzyext._model.types import Reals


class TNorm(IntEnum):
    """The strength of two arcs in a row."""

    MINIMUM = 0
    PRODUCT = 1
    LUKASIEWICZ = 2

    def of(self, a: Reals, b: Reals) -> Reals:
        match self:
            case TNorm.MINIMUM:
                return np.minimum(a, b)
            case TNorm.PRODUCT:
                return a * b
            case TNorm.LUKASIEWICZ:  # a + b - 1, in an order that rounds no positive result
                return np.maximum(np.minimum(a, b) + (np.maximum(a, b) - 1), 0)


class Conversion(IntEnum):
    """What turns an entry x of a square matrix into a similarity.

    c is a constant, and s and t are the diagonal entries of x's row and column.
    """

    ROW_SHORTFALL = 0  # 1 - x / the largest in its row, or 1 in a row of zeros
    SHORTFALL = 1  # 1 - x / c
    LINEAR = 2  # 1 - cx
    DECAY = 3  # exp(-x)
    QUOTIENT = 4  # x / c
    DICE = 5  # 2x / (s + t), within [-1, 1], or 1 for 0 / 0
    TANIMOTO = 6  # x / (s + t - x), likewise
