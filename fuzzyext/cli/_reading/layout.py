"""Where the table lies in a grid of cells: what stands above and below it, and its header."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._reading.grid import SAMPLE_COLUMNS, Grid
from fuzzyext.cli._reading.numerals import (
    is_amount,
    is_matrix_diagonal,
    is_missing,
    is_truth,
    to_numbers,
)

_SAMPLE_ROWS = 40
_MOST_NOTES = 10  # rows of text above or below a table
_YEARS = range(1500, 2200)

Row = tuple[str | None, ...]


def _is_value(cell: str | None) -> bool:
    return cell is not None and (is_amount(cell) or is_truth(cell) or is_missing(cell))


def _without_footer(grid: Grid) -> Grid:
    """Leaves out comments, a code fence, and rows of words that an empty row sets apart."""
    cells, rows, end = grid.cells, grid.rows, len(grid.rows)
    while end > 1 and str(cells[end - 1, 0]).startswith(("# ", "```")):
        if cells.width > 1 and cells[end - 1, -1] is not None:
            break
        end -= 1
    first = max(end - 1 - _MOST_NOTES, 0)
    last = max((at for at in range(first, end) if any(map(_is_value, cells.row(at)))), default=end)
    double_spaced = (np.diff(rows[:3]) > 1).all()
    if last + 1 < end and rows[last + 1] > rows[last] + 1 and not double_spaced:
        note(f"skipped rows: {listed(rows[last + 1 : end].tolist())} (notes below the table)")
        end = last + 1
    return grid.only(slice(end))


def without_margins(grid: Grid, skip: list[int]) -> Grid:
    """Leaves out the rows that the user skips, empty rows, and what follows the table."""
    keep = ~np.isin(grid.rows, skip)
    if grid.headers is None and grid.cells.width:
        keep &= grid.cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    if not keep.any():
        raise ValueError("the file has no rows of data")
    grid = grid if keep.all() else grid.only(keep)
    return _without_footer(grid) if grid.headers is None else grid


def note_titles(grid: Grid, count: int) -> None:
    if count:
        note(f"skipped rows: {listed(grid.rows[:count].tolist())} (above the table)")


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


def _begins_matrix(rows: list[Row], columns: list[int], height: int) -> bool:
    """Whether `height` rows that begin with these are a square with a matrix's diagonal."""
    square = height == len(columns) or min(height, len(columns)) >= SAMPLE_COLUMNS - 1
    diagonal = (row[c] for row, c in zip(rows, columns, strict=False))
    return height > 2 and square and is_matrix_diagonal(diagonal)


def _may_be_axis(cells: list[str], rest: list[str]) -> bool:
    """Whether numbers rise, as times or wavelengths do, and are unlike all those below them."""
    top, below = (
        to_numbers(pl.Series(each, dtype=pl.String), ".").to_numpy() for each in (cells, rest)
    )
    if len(top) < 3 or len(below) < 3 * len(top) or not (np.diff(top) > 0).all():
        return False
    rounder = (top % 1 == 0).all() and 2 * (below % 1 != 0).sum() > len(below)
    return bool(top[-1 if rounder else 0] > below.max())


def _could_be_names(cells: list[str | None]) -> bool:
    return len(set(cells)) == len(cells) and all(
        cell and (cell.isdecimal() or not is_amount(cell)) for cell in cells
    )


def _is_numbered_header(grid: Grid, numeric: list[int]) -> bool:
    """Whether a first row with numbers in it is a header, as in `country,1990,2000`."""
    row, *below = grid.cells[:_SAMPLE_ROWS, :SAMPLE_COLUMNS].rows()
    corner = row[0] is None and all(row[c] for c in numeric if c)
    if corner and _could_be_names([other[0] for other in below]):
        return True  # an empty corner over the names
    labelled = [c for c in numeric if _amounts(row, [c])]
    cells, others = _amounts(row, labelled), [_amounts(other, labelled) for other in below]
    if _begins_matrix([row, *below], labelled, len(grid.rows)):
        return False
    if _begins_matrix(below, labelled, len(grid.rows) - 1) and len(set(cells)) == len(cells):
        return True
    run = _run_of(cells)
    if not others or any(map(_run_of, others)):
        return False
    rest = [cell for other in others for cell in other]
    fractions = all(re.search("[.,]", cell) for cell in rest)
    years = run and run[0] in _YEARS and not any(_run_of([cell]) for cell in rest)
    if (fractions and len(run) > 1) or (years and len(numeric) > 1):
        return True
    if len(run) < 3 and not (0 not in numeric and _may_be_axis(cells, rest)):
        return False
    raise ValueError(
        f"row {grid.rows[0]} ({listed(cells[:3])}, ...) may be a header or an object: "
        "pass --header or --no-header"
    )


def _find_header(grid: Grid, wanted: bool | None) -> tuple[int | None, int]:
    """The place of the header, if there is one, and that of the first object."""
    sample = grid.cells[:_SAMPLE_ROWS, :SAMPLE_COLUMNS].rows()
    lower = zip(*sample[len(sample) // 2 :], strict=True)
    filled = [[cell for cell in column if cell and not is_missing(cell)] for column in lower]
    numeric = [c for c, each in enumerate(filled) if 2 * sum(map(is_amount, each)) >= len(each) > 0]
    unused = [c for c, each in enumerate(filled) if not each]

    def words(at: int) -> int:
        return sum(sample[at][c] is not None and not _is_value(sample[at][c]) for c in numeric)

    def strays(at: int) -> int:
        return sum(sample[at][c] is not None for c in unused)

    def is_object(at: int) -> bool:
        amounts = len(_amounts(sample[at], numeric))
        over_header = at + 1 < len(sample) and amounts < words(at + 1) == len(numeric)  # Table 3
        return amounts >= max(words(at), 1) and not over_header

    with_numbers = [at for at in range(len(sample)) if is_object(at)]
    if not with_numbers:
        return (None, 0) if wanted is False else (0, 1)
    first = with_numbers[0]
    if wanted is False:
        return None, next(at for at, row in enumerate(sample) if _amounts(row, numeric))
    all_numbers = next((at for at in with_numbers if not words(at) and not strays(at)), first)
    # A title has few words over the numbers, or words beyond them, or an empty row below it.
    fitness = {
        at: (words(at), -strays(at), grid.rows[at + 1] == grid.rows[at] + 1)
        for at in range(all_numbers)
        if at not in with_numbers and words(at)
    }
    header = max(fitness, key=fitness.__getitem__, default=None)
    if header is not None and 2 * words(header) >= len(numeric):
        body = sample[header + 1 :]
        if strays(header) and _begins_matrix(body, numeric, len(grid.rows) - header - 1):
            row = grid.rows[header]
            raise ValueError(
                f"row {row} has more cells than the matrix below it has columns: "
                f"pass --skip {row} if it is a title"
            )
        return header, header + 1
    if wanted or _is_numbered_header(grid.only(slice(first, None)), numeric):
        return first, first + 1
    return None, first


def _without_shape_line(grid: Grid, wanted: bool | None) -> Grid:
    """Some formats begin with the number of rows, or of rows and columns."""
    first, last = ([cell for cell in grid.cells.row(at) if cell] for at in (0, -1))
    height = str(len(grid.rows) - 1)
    widths: list[list[str]] = [[], [str(len(last))], [str(len(last) - 1)]]  # less the names
    if not any(sorted(first) == sorted([height, *width]) for width in widths) or len(grid.rows) < 4:
        return grid
    if len(first) < len(last):
        note_titles(grid, 1)
        return grid.only(slice(1, None))
    if wanted is None:
        row = grid.rows[0]
        raise ValueError(
            f"row {row} ({listed(first)}) may give the table's size or be an object: "
            f"pass --skip {row} or --no-header"
        )
    return grid


def _refuse_column_numbers(grid: Grid) -> None:
    """Printed tables often number their columns in a row below the header."""
    cells = grid.cells[:_SAMPLE_ROWS, :SAMPLE_COLUMNS]
    places = [c for c, cell in enumerate(cells.row(0)) if cell]
    top = [cells[0, c].strip("()") for c in places]
    counts = any(top == [str(first + i) for i in range(len(top))] for first in (0, 1))
    if counts and len(places) > 1 and cells.height > 2:
        below = cells.to_series(places[0]).drop_nulls().to_list()[1:]
        if not any(map(is_amount, below)) or below[:3] == ["1", "2", "3"]:
            row = grid.rows[0]
            raise ValueError(f"row {row} only numbers the columns: pass --skip {row}")


def _refuse_long_rows(grid: Grid, headers: list[str]) -> None:
    """A cell beyond the table's edge means that those before it are in the wrong columns."""
    edge = max((i + 1 for i, header in enumerate(headers) if header), default=0)
    if not edge and grid.cells.height > grid.cells.width:  # else it may be half of a matrix
        filled = (2 * cells.count() >= len(cells) for cells in grid.cells)
        edge = max((i + 1 for i, mostly in enumerate(filled) if mostly), default=0)
    for cells in grid.cells.get_columns()[edge:] if edge else ():
        if cells.cast(pl.Float64, strict=False).count():
            at = cells.is_not_null().arg_max() or 0
            raise ValueError(
                f"row {grid.rows[at]} has {cells[at]!r} beyond the last column: "
                "is there a separator inside a name or a number?"
            )


def below_header(grid: Grid, wanted: bool | None) -> Grid:
    """The rows of the objects, with the headers set apart."""
    if grid.headers is not None:
        return grid
    grid = _without_shape_line(grid, wanted)
    header, start = _find_header(grid, wanted)
    note_titles(grid, start if header is None else header)
    headers = [""] * grid.cells.width
    if header is not None:
        headers = [cell or "" for cell in grid.cells.row(header)]
    grid = grid.only(slice(start, None))._replace(headers=headers)
    if not grid.cells.height:
        raise ValueError("the file has no rows of data")
    if header is not None:
        _refuse_column_numbers(grid)
    _refuse_long_rows(grid, headers)
    return grid
