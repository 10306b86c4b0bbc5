"""The cells of the features as values. No value is made up for a cell that has none."""

import re
from argparse import Namespace
from typing import NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzyext._model.types import Floats
from fuzzyext.cli._messages import note
from fuzzyext.cli._reading.grid import Column, Grid, numbers_of
from fuzzyext.cli._reading.roles import Roles
from fuzzyext.cli._reading.table import Table, numbered
from fuzzyext.hierarchy._summary import counted

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average|итого|всего|合计)\W*")


def _refuse_first(grid: Grid, roles: Roles, wrong: NDArray[np.bool_], remedy: str = "") -> NoReturn:
    at, feature = divmod(int(wrong.argmax()), len(roles.features))
    names, column = roles.names, roles.features[feature]
    row, cell = grid.rows[at], column.cells[at]
    if cell is None:
        fault = "the cell is empty"
    elif column.missing[at]:
        fault = f"{cell} is a missing value"
    else:
        fault = f"{cell!r} is not a finite number"
    if (count := int(wrong.sum())) > 1 or remedy:
        fault += (
            f" ({counted(count, 'such cell')} in {counted(int(wrong.any(axis=1).sum()), 'row')})"
        )
    remedy += f"--skip {row} or --exclude {column.place + 1}"
    if at == 0 and not any(grid.headers or ()):
        remedy += ", or --header if that row is one"
    if column.place == 0 and names is None and not column.missing[at]:
        remedy += ", or --names 1 if that column holds names"
    name = f" ({names.cells[at]})" if names and names.cells[at] is not None else ""
    where = f"column {column.header!r}" if column.header else str(column)
    raise ValueError(f"row {row}{name}, {where}: {fault}; correct it, or pass {remedy}")


def read_numbers(grid: Grid, roles: Roles, mark: str | None) -> Floats:
    """NaN for a missing value. Any other cell that is no number is refused."""
    for column in roles.features:
        if column.cells.dtype != pl.String and not column.is_numeric:
            raise ValueError(f"{column} holds values of type {column.cells.dtype}, not numbers")
    values = numbers_of(roles.features, mark)
    wrong = ~np.isfinite(values)
    if wrong.any():
        for place in np.flatnonzero(wrong.any(axis=0)).tolist():
            wrong[:, place] &= ~roles.features[place].missing
        if wrong.any():
            _refuse_first(grid, roles, wrong)
    return values


def refuse_gaps(grid: Grid, roles: Roles, values: Floats, *, observations: bool) -> None:
    if (gaps := np.isnan(values)).any():
        ways = "--drop-incomplete to leave out such rows, --metric gower to use what they have, "
        _refuse_first(grid, roles, gaps, ways * observations)


def read_weights(grid: Grid, roles: Roles, options: Namespace) -> Floats:
    assert roles.weights is not None
    only_weights = Roles(roles.names, [roles.weights])
    weights = read_numbers(grid, only_weights, options.decimal_mark)
    refuse_gaps(grid, only_weights, weights, observations=False)
    return weights[:, 0]


def _ends_with_totals(values: Floats, grid: Grid) -> bool:
    if len(values) < 3 or not any(_TOTAL.fullmatch(str(cell)) for cell in grid.cells.row(-1)):
        return False
    sums = np.nansum(values[:-1], axis=0)
    means = sums / np.isfinite(values[:-1]).sum(axis=0).clip(1)
    matches = np.isclose(values[-1], [sums, means], rtol=0.01).any(axis=0)
    return 2 * matches.sum() >= np.isfinite(values[-1]).sum() > 0


def _categories(column: Column) -> pl.Series:
    is_answer = column.cells.str.to_lowercase() == "none"  # among words it is one more
    return column.cells.set(pl.Series(column.missing) & ~is_answer.fill_null(False), None)


def table_of(grid: Grid, roles: Roles, options: Namespace) -> Table:
    names, features = roles.names, roles.features
    numeric = [column for column in features if not (options.mixed and column.is_text)]
    values = np.empty((len(grid.rows), 0))
    if numeric:
        values = read_numbers(grid, Roles(names, numeric), options.decimal_mark)
    if _ends_with_totals(values, grid):
        note(f"skipped rows: {grid.rows[-1]} (totals of the rows above)")
        values = values[:-1]
    n = len(values)
    objects = names.names()[:n] if names else numbered(n)
    headers = numbered(len(features))
    if any(column.header for column in features):
        headers = pl.Series("object", map(str, features))
    if len(numeric) == len(features):
        return Table(values, objects, headers)
    numbers = dict(zip(numeric, values.T, strict=True))
    parts = (
        pl.Series(numbers[c], nan_to_null=True) if c in numbers else _categories(c)[:n]
        for c in features
    )
    return Table(pl.DataFrame({str(at): part for at, part in enumerate(parts)}), objects, headers)


def without_incomplete(table: Table) -> Table:
    values = table.values
    if isinstance(values, pl.DataFrame):
        keep = values.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        values = values.filter(keep)
    else:
        keep = ~np.isnan(values).any(axis=1)
        values = values[keep]
    if not keep.any():
        raise ValueError("every row has a missing cell: pass --exclude, or --metric gower")
    note(f"dropped: {counted(len(keep) - len(values), 'incomplete row')} of {len(keep):,}")
    weights = None if table.weights is None else table.weights[keep]
    return table._replace(values=values, names=table.names.filter(keep), weights=weights)
