"""Gower's distance (1971): the mean difference over the features that both rows have.

Numbers are scaled to their range, and categories have whole codes. So min(|x - y|, 1) is the term
of either kind, and a new row's number beyond the range counts as 1 too.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.matrices import require_same_columns
from fuzzyext._input.mixed import Categories, encoded
from fuzzyext._input.scaling import ColumnMap, column_map
from fuzzyext._model.points import Finish, Fold, Points

_PAIRS_AT_ONCE = 1 << 20  # so that Ctrl-C is seen and temporaries stay small
_FAR = 1e100  # new rows are held within it, so that no difference overflows


def ranges(categories: Categories, *tables: Numbers) -> ColumnMap:
    """The scaling that takes the numbers of these tables to 0 to 1, and leaves the codes."""
    low = np.fmin.reduce([np.fmin.reduce(table.values) for table in tables])
    high = np.fmax.reduce([np.fmax.reduce(table.values) for table in tables])
    kept = np.isnan(low) | np.array([known is not None for known in categories])
    return column_map(None, "minmax", (np.where(kept, 0, low), np.where(kept, 1, high)))


def read_together(X: Any, Y: Any) -> list[Numbers]:
    """X, and Y unless it is None, scaled to the ranges of both."""
    table, categories = encoded(X, "X")
    tables = [table]
    if Y is not None:
        table, categories = encoded(Y, "Y", categories, partial(require_same_columns, table))
        tables.append(table)
    scaling = ranges(categories, *tables)
    return [table._replace(values=scaling(table.values)) for table in tables]


def _patterns(present: NDArray[np.bool_], chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first of the chosen rows with each pattern of gaps."""
    rows = np.flatnonzero(chosen)
    packed = np.packbits(present[rows], axis=1)
    return rows[np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])]


def _strangers(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> tuple[int, int] | None:
    """A row of each that have no feature in common, given the features that each row has."""
    if (first.all(axis=0) & second.all(axis=0)).any():
        return None
    # Two rows that have more features between them than there are must share one.
    counts, others, features = first.sum(axis=1), second.sum(axis=1), first.shape[1]
    rows = _patterns(first, counts + others.min() <= features)
    columns = _patterns(second, others + counts.min() <= features)
    across, step = second[columns].T.astype(np.float32), _PAIRS_AT_ONCE // (len(columns) + 1) + 1
    for top in range(0, len(rows), step):
        apart = first[rows[top : top + step]].astype(np.float32) @ across == 0
        if apart.any():
            i, j = divmod(int(apart.argmax()), len(columns))
            return int(rows[top + i]), int(columns[j])
    return None


def gower_points(*tables: Numbers) -> list[Points]:
    """Readies one scaled table for the distances within it, or two for those between them."""
    present = [~np.isnan(table.values) for table in tables]
    rows = [table.values.clip(-_FAR, _FAR) for table in tables]
    if all(each.all() for each in present):
        return [Points(each, Fold.CAPPED, Finish.MEAN) for each in rows]
    if pair := _strangers(present[0], present[-1]):
        i, j = pair
        if len(tables) == 1 and i == j:  # an empty row has nothing in common with any other
            i, j = sorted((i, (i + 1) % len(rows[0])))
        first, second = tables[0], tables[-1]
        raise InputError(
            *(first.row(i), " of ", Argument(first.name), " and "),
            *(second.row(j), " of ", Argument(second.name)),
            " have no feature in common, so their Gower distance is undefined",
        )
    return [
        Points(np.hstack([np.where(has, each, 0), has]), Fold.GOWER, Finish.PLAIN)
        for each, has in zip(rows, present, strict=True)
    ]
