"""A sheet as named objects and their numbers."""

import re
from argparse import Namespace
from typing import NamedTuple, NoReturn

import numpy as np
import polars as pl

from fuzzyext._model.types import Floats
from fuzzyext.cli._cells import read_cells
from fuzzyext.cli._columns import Column, assign_roles
from fuzzyext.cli._layout import Sheet, find_sheet
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._numerals import decimal_mark, is_amount, is_missing, is_truth, to_numbers

_SAMPLE_COLUMNS = 200
_MOST_NOTES = 10
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average|итого|всего)\W*")


class Table(NamedTuple):
    """Names are text. Where the file gives none, they are numbers from 1."""

    values: Floats  # finite, one object in each row
    names: pl.Series  # its own name is the header of the names
    features: pl.Series


def _without_footer(sheet: Sheet) -> Sheet:
    """Leaves out the comments, notes and code fence below a table."""
    body, end = sheet.body, sheet.body.height
    while end > 1 and str(body[end - 1, 0]).startswith(("# ", "```")):
        if body.width > 1 and body[end - 1, -1] is not None:
            break
        end -= 1
    end = _start_of_notes(sheet, end)
    return Sheet(body[:end], sheet.headers, sheet.rows[:end])


def _start_of_notes(sheet: Sheet, end: int) -> int:
    """Notes are the last few rows, if they hold only words and an empty row sets them apart."""
    if (np.diff(sheet.rows[:3]) > 1).all():
        return end  # in a double-spaced file, an empty row tells nothing
    start = end
    for at in range(end - 1, max(end - 1 - _MOST_NOTES, 0), -1):
        cells = (str(cell) for cell in sheet.body.row(at) if cell is not None)
        if any(is_amount(cell) or is_truth(cell) or is_missing(cell) for cell in cells):
            break
        if sheet.rows[at] > sheet.rows[at - 1] + 1:
            start = at
    if start < end:
        note(f"skipped rows: {listed(sheet.rows[start:end].tolist())} (notes below the table)")
    return start


def _find_decimal_mark(features: list[Column]) -> str:
    written = [c for c in features[:_SAMPLE_COLUMNS] if c.cells.dtype == pl.String]
    cells = [cell for column in written for cell in column.sample]
    mark = decimal_mark(cells)
    if mark is None:
        raise ValueError(
            f"{next(cell for cell in cells if ',' in cell)!r} may have a decimal comma or "
            "a comma between thousands: pass --decimal-mark , or --decimal-mark ."
        )
    return mark


def _refuse_long_rows(sheet: Sheet) -> None:
    """A cell beyond the table's edge means that those before it are in the wrong columns."""
    edge = max((i + 1 for i, header in enumerate(sheet.headers) if header), default=0)
    if not edge and sheet.body.height > sheet.body.width:  # else it may be half of a matrix
        filled = (2 * cells.count() >= len(cells) for cells in sheet.body)
        edge = max((i + 1 for i, mostly in enumerate(filled) if mostly), default=0)
    for cells in sheet.body.get_columns()[edge:] if edge else ():
        if cells.cast(pl.Float64, strict=False).count():
            at = cells.is_not_null().arg_max() or 0
            raise ValueError(
                f"row {sheet.rows[at]} has {cells[at]!r} beyond the last column: "
                "is there a separator inside a name or a number?"
            )


def _refuse_cell(
    sheet: Sheet, names: Column | None, column: Column, at: int, others: int
) -> NoReturn:
    row, cell = sheet.rows[at], column.cells[at]
    name = f" ({names.cells[at]})" if names and names.cells[at] is not None else ""
    if cell is None:
        fault = "the cell is empty"
    elif is_missing(str(cell)):
        fault = f"{cell} is a missing value"
    else:
        fault = f"{cell!r} is not a finite number"
    more = f" ({others:,} more such cells follow)" if others > 1 else " (one more follows)" * others
    remedy = f"correct it, or pass --skip {row} or --exclude {column.place + 1}"
    if at == 0 and not any(sheet.headers):
        remedy += ", or --header if that row is one"
    if column.place == 0 and names is None and not is_missing(str(cell)):
        remedy += ", or --names 1 if that column holds names"
    where = f"column {column.header!r}" if column.header else str(column)
    raise ValueError(f"row {row}{name}, {where}: {fault}{more}; {remedy}")


def _mirror_triangle(values: Floats, features: list[Column]) -> None:
    """Completes a matrix of which only one half is written out."""
    n = len(values)
    if values.shape == (n, n) and n > 2 and np.isnan(values).any():
        empty = np.column_stack([column.cells.is_null().to_numpy() for column in features])
        lower = np.tri(n, k=-1, dtype=bool)
        if (empty == lower).all() or (empty == lower.T).all():
            values[empty] = values.T[empty]


def _ends_with_totals(values: Floats, sheet: Sheet) -> bool:
    if len(values) < 3 or not any(_TOTAL.fullmatch(str(cell)) for cell in sheet.body.row(-1)):
        return False
    sums = values[:-1].sum(axis=0)
    matches = np.isclose(values[-1], [sums, sums / (len(values) - 1)], rtol=0.01).any(axis=0)
    return bool(matches.mean() >= 0.5)


def numbered(n: int) -> pl.Series:
    return pl.int_range(1, n + 1, eager=True).alias("object")


def read_table(options: Namespace) -> Table:
    sheet = _without_footer(find_sheet(read_cells(options), options))
    _refuse_long_rows(sheet)
    names, features = assign_roles(sheet, options)
    mark = options.decimal_mark or _find_decimal_mark(features)
    values = pl.DataFrame([to_numbers(column.cells, mark) for column in features]).to_numpy(
        order="c", writable=True
    )
    _mirror_triangle(values, features)
    if _ends_with_totals(values, sheet):
        note(f"skipped rows: {sheet.rows[-1]} (totals of the rows above)")
        values = values[:-1]
    wrong = ~np.isfinite(values)
    if wrong.any():
        at, column = divmod(int(wrong.argmax()), len(features))
        _refuse_cell(sheet, names, features[column], at, int(wrong.sum()) - 1)

    objects = numbered(len(values))
    if names:
        objects = names.cells[: len(values)].cast(pl.String).fill_null("")
        if names.cells.dtype.is_float():
            objects = objects.str.strip_suffix(".0")
        objects = objects.alias(names.header or "object")
    headers = numbered(len(features))
    if any(column.header for column in features):
        headers = pl.Series("object", map(str, features))
    if options.transpose:
        note("transposed: the features above are the objects")
        return Table(values.T.copy(), headers, objects)
    return Table(values, objects, headers)
