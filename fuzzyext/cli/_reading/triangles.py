"""Half a matrix: the lower or the upper one, with or without its diagonal, names and header.

Its rows grow or shrink by one number each, wherever those numbers stand.
"""

from argparse import Namespace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzyext._model.types import Floats
from fuzzyext.cli._messages import note
from fuzzyext.cli._reading.grid import Grid, numbers_of
from fuzzyext.cli._reading.layout import note_titles
from fuzzyext.cli._reading.numerals import NOISE, is_missing, is_number
from fuzzyext.cli._reading.table import Table, numbered

_MOST_TITLES = 10
_LEAST_OBJECTS = 3
_DIAGONALS = {None: (0, 1), "distances": (0,), "relation": (1,)}


def _cells(grid: Grid, at: int) -> list[str]:
    return [cell for cell in grid.cells.row(at) if cell is not None and not is_missing(cell)]


def _step(grid: Grid) -> int:
    """1 if the last rows grow by one cell each, -1 if they shrink so, else 0."""
    if grid.headers is not None or not 3 <= len(grid.rows) <= grid.cells.width + _MOST_TITLES:
        return 0
    step = len(_cells(grid, -1)) - len(_cells(grid, -2))
    return step if abs(step) == 1 else 0


def _stairs(counts: list[int], step: int) -> range:
    """The rows at the end that hold 1, 2, 3... numbers, or ...3, 2, 1 and then perhaps none."""
    end = len(counts) - (counts[-1] == 0)
    start = end - 1
    while start > 0 and counts[start - 1] == counts[start] - step > 0:
        start -= 1
    return range(start, end) if min(counts[start:end], default=0) == 1 else range(0)


def _square(values: Floats, given: NDArray[np.bool_], step: int, kind: str | None) -> Floats:
    """The whole matrix, with NaN on a diagonal that is left out."""
    rows = [row[mask] for row, mask in zip(values, given, strict=True)]
    edge = np.array([row[-1 if step > 0 else 0] for row in rows])
    has_diagonal = any((np.abs(edge - value) <= NOISE).all() for value in _DIAGONALS[kind])
    n = len(rows) + (not has_diagonal)
    half = np.tri(n, k=0 if has_diagonal else -1, dtype=bool)
    half = half if step > 0 else half.T
    square = np.full((n, n), np.nan)
    square[half] = square.T[half] = np.concatenate(rows)
    return square


def _names_in_rows(names: list[str], header: list[str], n: int, step: int) -> list[str]:
    """Empty if the header disagrees. Without a diagonal, one object may have only a column."""
    named, headed = set(names), set(header)
    if [cell for cell in header if cell in named] != [name for name in names if name in headed]:
        return []
    if len(names) == n:
        is_object = len(header) > n and not named & headed and is_number(header[-1])
        return [] if is_object else names
    extra = [cell for cell in header if cell not in named][-1:]
    if not extra or not named & headed:
        return []
    return extra + names if step > 0 else names + extra


def _names_in_header(header: list[str], n: int, height: int, row: int) -> list[str]:
    """For rows without names. Empty if what stands above them makes them no triangle."""
    if len(header) == n:
        return header
    if height < _LEAST_OBJECTS or any(map(is_number, header)):
        return []
    raise ValueError(
        f"row {row} has {len(header)} cells over a triangle of {n} objects: "
        f"pass --skip {row} if it is a title"
    )


def _is_title(cells: list[str]) -> bool:
    return len(cells) < 2 or not all(map(is_number, cells[1:]))


def _read_as(grid: Grid, values: Floats, step: int, named: bool, kind: str | None) -> Table | None:
    """The triangle, if all that is in the grid agrees with its having names, or having none."""
    columns = [column for column in grid.columns() if column.cells.count()]
    first = int(named)
    values, given = values[:, first:], ~np.column_stack([c.missing for c in columns[first:]])
    all_numbers = (np.isfinite(values) == given).all(axis=1)
    lacks_name = named & columns[0].cells.is_null().to_numpy()
    counts = np.where(all_numbers & ~lacks_name, given.sum(axis=1), -1).tolist()
    if len(stairs := _stairs(counts, step)) < 2:
        return None
    square = _square(values[stairs], given[stairs], step, kind)
    n, top = len(square), stairs.start
    if step > 0 and len(stairs) < n and top and counts[top - 1] == 0:
        top -= 1  # the first object's row has no number

    above = _cells(grid, top - 1) if top else []
    header = above if len(above) > 1 else []
    miscounted = len(above) == 1 and is_number(above[0]) and above != [str(n)]  # PHYLIP's count
    titles = top - bool(header)
    if (
        n < _LEAST_OBJECTS
        or miscounted
        or not all(_is_title(_cells(grid, at)) for at in range(titles))
    ):
        return None
    objects = numbered(n)
    if named:
        objects = pl.Series(_names_in_rows(columns[0].cells[top:].to_list(), header, n, step))
    elif header:
        objects = pl.Series(_names_in_header(header, n, len(stairs), grid.rows[top - 1]))
    if objects.n_unique() != n:
        return None
    note_titles(grid, titles)
    note(f"the {'lower' if step > 0 else 'upper'} triangle of a matrix of {n:,} objects")
    return Table(square, objects.alias("object"), objects.alias("object"))


def read_triangle(grid: Grid, options: Namespace) -> Table | None:
    """None if the grid is no triangle, or if the options speak of an ordinary table."""
    if options.kind not in _DIAGONALS or options.columns or options.exclude:
        return None
    if not (step := _step(grid)):
        return None
    values = numbers_of([c for c in grid.columns() if c.cells.count()], options.decimal_mark)
    for named in (True,) if options.names else (False, True):
        if table := _read_as(grid, values, step, named, options.kind):
            return table
    return None
