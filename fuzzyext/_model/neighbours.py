"""The k nearest neighbours within one set of objects, as both back ends return them."""

from typing import NamedTuple

import numpy as np

from fuzzyext._model.types import Floats, Indices


class Neighbours(NamedTuple):
    """Equal rows count once, as the first of them. Each such *distinct* row has a position.

    A back end chooses the positions, so that near rows tend to have near positions. Neighbours
    ascend by distance, and tied ones by row, so nothing else depends on that choice.
    """

    order: Indices  # the row at each position
    twins: Indices  # for each row, the first row that equals it
    nearest: Indices  # for each position, the positions of its k nearest others, or of all others
    distances: Floats  # to those

    def in_row_order(self) -> "Neighbours":
        """The same with `order` ascending, which is equal on both back ends."""
        before = np.argsort(self.order)
        after = np.empty_like(self.order)
        after[before] = np.arange(len(before))
        return Neighbours(
            self.order[before], self.twins, after[self.nearest[before]], self.distances[before]
        )
