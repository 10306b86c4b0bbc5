"""Where the table lies in a grid of cells: its titles, its header and its body."""

import re
from argparse import Namespace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from fuzzyext._model.types import Integers
from fuzzyext.cli._cells import Cells
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._numerals import is_amount, is_matrix_diagonal, is_missing

_SAMPLE_ROWS = 40
_SAMPLE_COLUMNS = 200
_YEARS = range(1500, 2200)

Row = tuple[str | None, ...]


class Sheet(NamedTuple):
    body: pl.DataFrame
    headers: list[str]  # "" where there is none
    rows: Integers  # the number of each row of the body in the file, from 1


def _amounts(row: Row, columns: list[int]) -> list[str]:
    return [cell for c in columns if (cell := row[c]) and is_amount(cell)]


def _run_of(cells: list[str]) -> list[int]:
    """The values, if they could label columns: rising years, or whole numbers evenly spaced."""
    values = [int(cell) for cell in cells if re.fullmatch(r"[0-9]{1,9}", cell)]
    steps = {b - a for a, b in pairwise(values)}
    years = all(value in _YEARS for value in values)
    even = len(steps) == 1 and (values[0] == 0 or len(values) > 3)
    fits = len(values) == len(cells) and min(steps, default=1) > 0 and (years or even)
    return values if fits else []


def _begins_matrix(rows: list[list[str]]) -> bool:
    """Whether rows could begin a square with 0 or 1 all along its diagonal."""
    width = max(map(len, rows), default=0)
    if len(rows) < 3 or not (len(rows) == width or _SAMPLE_ROWS - 10 < len(rows) < width):
        return False
    return is_matrix_diagonal(row[i] if i < len(row) else "" for i, row in enumerate(rows))


def _could_be_names(cells: list[str | None]) -> bool:
    return len(set(cells)) == len(cells) and all(
        cell and (cell.isdecimal() or not is_amount(cell)) for cell in cells
    )


def _is_numbered_header(row: Row, below: list[Row], numeric: list[int], number: int) -> bool:
    """Whether a first row with numbers in it is a header, as in `country,1990,2000`."""
    corner = row[0] is None and all(row[c] for c in numeric if c)
    if corner and _could_be_names([other[0] for other in below]):
        return True  # an empty corner over the names
    labelled = [c for c in numeric if _amounts(row, [c])]
    cells, others = _amounts(row, labelled), [_amounts(other, labelled) for other in below]
    if _begins_matrix([cells, *others]):
        return False
    if _begins_matrix(others) and len(set(cells)) == len(cells):
        return True
    run = _run_of(cells)
    if not run or not others or any(map(_run_of, others)):
        return False
    fractions = all(re.search("[.,]", cell) for other in others for cell in other)
    years = run[0] in _YEARS and not any(_run_of([cell]) for other in others for cell in other)
    if (fractions and len(run) > 1) or (years and len(numeric) > 1):
        return True
    if len(run) < 3:
        return False
    raise ValueError(
        f"row {number} ({listed(cells[:3])}, ...) may be a header or an object: "
        "pass --header or --no-header"
    )


def _find_header(sample: list[Row], rows: Integers, wanted: bool | None) -> tuple[int | None, int]:
    """The place of the header in the sample, if there is one, and that of the first object."""
    lower = sample[len(sample) // 2 :]
    width = len(sample[0])
    filled = [
        [cell for row in lower if (cell := row[c]) and not is_missing(cell)] for c in range(width)
    ]
    numeric = [c for c in range(width) if 2 * sum(map(is_amount, filled[c])) >= len(filled[c]) > 0]
    unused = [c for c in range(width) if not filled[c]]

    def words(at: int) -> int:
        cells = filter(None, (sample[at][c] for c in numeric))
        return sum(not (is_missing(cell) or is_amount(cell)) for cell in cells)

    def strays(at: int) -> int:
        return sum(sample[at][c] is not None for c in unused)

    with_numbers = [at for at, row in enumerate(sample) if _amounts(row, numeric)]
    if not with_numbers:
        return (None, 0) if wanted is False else (0, 1)
    first = with_numbers[0]
    all_numbers = next((at for at in with_numbers if not words(at) and not strays(at)), first)
    if wanted is False:
        return None, first
    # A title has few words over the numbers, or words beyond them, or an empty row below it.
    fitness = {
        at: (words(at), -strays(at), rows[at + 1] == rows[at] + 1)
        for at in range(all_numbers)
        if at not in with_numbers and words(at)
    }
    header = max(fitness, key=fitness.__getitem__, default=None)
    if header is not None and 2 * words(header) >= len(numeric):
        return header, header + 1
    if wanted or _is_numbered_header(sample[first], sample[first + 1 :], numeric, rows[first]):
        return first, first + 1
    return None, first


def find_sheet(cells: Cells, options: Namespace) -> Sheet:
    grid, headers = cells
    rows = np.arange(1, grid.height + 1)
    keep = ~np.isin(rows, options.skip)
    if headers is None and grid.width:
        keep &= grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    if not keep.all():
        grid, rows = grid.filter(keep), rows[keep]
    if headers is None and grid.height:
        sample = grid[:_SAMPLE_ROWS, :_SAMPLE_COLUMNS].rows()
        header, start = _find_header(sample, rows, options.header)
        if titles := rows[: start if header is None else header].tolist():
            note(f"skipped rows: {listed(titles)} (above the table)")
        headers = [""] * grid.width if header is None else [c or "" for c in grid.row(header)]
        grid, rows = grid[start:], rows[start:]
    if headers is None or not grid.height:
        raise ValueError("the file has no rows of data")
    return Sheet(grid, headers, rows)
