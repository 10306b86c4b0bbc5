"""Points on a line, where sorting replaces the searches.

An arc that skips a point k is no lighter than the two arcs through k: with M ≥ d, and M changing
by at most the step a, (d - a) / (M - a) ≤ d / M. So only neighbours matter, and as they form no
cycle, each pair merges when both of its arcs are present.
"""

import numpy as np

from _fuzzyext.graph.links import LINK, Links, from_array
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.types import Indices, Method

_SIZES = range(256, 5_000_000)  # a longer sort could not be interrupted in time


def chain_links(points: Points, method: Method) -> tuple[Links, Indices, float] | None:
    """The links between neighbouring places, the row at each, and the largest distance.

    None unless they are sure to give the same bits.
    """
    n, features = points.rows.shape
    if features > 1 or n not in _SIZES or points.finish == Finish.HALF or points.is_sparse:
        return None
    if points.fold not in (Fold.SQUARES, Fold.ABSOLUTES, Fold.LARGEST):
        return None
    column = points.dense()[:, 0]
    order = column.argsort()
    line = column[order]
    gaps, maxima = np.diff(line), np.maximum(line - line[0], line[-1] - line)
    # Arcs that matter span less than two of the widest gaps. If that is well below M, and no
    # step is vanishingly small beside it, the inequality above has room for every rounding.
    widest = gaps.max()
    narrowest = gaps.min(where=gaps > 0, initial=np.inf)
    if widest == 0 or (
        method != "global" and (widest > maxima[0] / 8 or narrowest < widest * 1e-13)
    ):
        return None
    if points.fold == Fold.SQUARES:
        gaps, maxima = gaps * gaps, maxima * maxima
        if points.finish == Finish.ROOT:
            gaps, maxima = np.sqrt(gaps), np.sqrt(maxima)
    divide_by = np.maximum if method == "unilateral" else np.minimum
    divisors = 1 if method == "global" else divide_by(maxima[:-1], maxima[1:])
    links = np.empty(n - 1, LINK)
    links["weight"] = links["early"] = gaps / divisors
    links["tail"], links["head"] = np.arange(n - 1), np.arange(1, n)
    return from_array(links), order.astype(np.int32), maxima.item(0)
