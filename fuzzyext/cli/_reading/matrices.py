"""Whether a table holds observations, distances or a relation. A doubtful one is refused."""

from argparse import Namespace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzyext._input.matrices import distances
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.cli._messages import note
from fuzzyext.cli._reading.numerals import NOISE
from fuzzyext.cli._reading.table import Kind, Table, numbered

_LEAST_CONDENSED = 6  # four objects; any three numbers could be the distances of three


def _rows_named_by_columns(table: Table) -> list[int]:
    """The row that each column is named after, if every column is named after another row."""
    n, width = table.values.shape
    if table.names.dtype == table.features.dtype == pl.String and n <= 2 * width:
        for fold in str, str.casefold:
            row_of = {fold(name): row for row, name in enumerate(table.names)}
            rows = [row_of.get(fold(feature), -1) for feature in table.features]
            if len(set(rows) - {-1}) == width:
                return rows
    return []


def _mirrored(values: Floats, absent: NDArray[np.bool_], what: str) -> Floats:
    """Completes a square in which one triangle is absent throughout, and the other is not."""
    lower = np.tri(len(values), k=-1, dtype=bool)
    for half in lower, lower.T:
        if absent[half].all() and not absent[half.T].all():
            note(f"the {what} triangle is filled from its mirror image")
            return np.where(half, values.T, values)
    return values


def _doubt(what: str) -> ValueError:
    return ValueError(
        f"the table may hold {what}: pass --as observations, --as distances or --as relation"
    )


def _detect(table: Table, named: bool) -> Kind:
    values = table.values
    n, width = values.shape
    if width == 1 and table.features.dtype != pl.String and n >= _LEAST_CONDENSED:
        count = objects_in(values[:, 0])
        if count * (count - 1) // 2 == n and values.min() > 0:
            raise _doubt(f"one feature, or the condensed distances of {count} objects")
    if n != width and width > 2 and named and not table.features[0].isdecimal():
        raise _doubt(f"a matrix that lacks {n - width} of its {n} columns")
    if n != width or (n < 3 and not named):
        return "observations"
    if np.isnan(values.diagonal()).all():
        raise _doubt("distances or similarities, since it has no diagonal to tell by")
    if (gaps := np.isnan(values)).any():  # they are reported later, and must not hide a matrix
        values = np.nan_to_num(np.where(gaps, values.T, values))
    noise = NOISE * np.abs(values).max()
    zeros = np.abs(values.diagonal()).max() <= noise and values.min() >= -noise
    ones = np.abs(values.diagonal() - 1).max() <= NOISE and values.max() <= 1 + NOISE
    if (zeros or ones) and (named or np.abs(values - values.T).max() <= noise):
        note(f"read as: {'distances' if zeros else 'a relation'} (its diagonal is all {int(ones)})")
        return "distances" if zeros else "relation"
    # A symmetric matrix has the same sums both ways, in whatever order its columns stand.
    balanced = np.abs(np.sort(values.sum(axis=0)) - np.sort(values.sum(axis=1))).max() <= noise
    if named or zeros or ones or balanced:
        raise _doubt("observations, or a matrix that compares the objects")
    return "observations"


def _from_condensed(table: Table) -> Table:
    condensed = distances(table.values[:, 0], "the table", Call()).values
    n = objects_in(condensed)
    square = square_form(condensed, allocate((n, n), "the matrix", "pass the observations"))
    return Table(square, numbered(n), numbered(n), "distances")


def _completed(table: Table, options: Namespace) -> Table:
    """A square matrix with its diagonal, both its triangles, and names if it has any."""
    values = table.values
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, table.kind == "relation")
    if not options.directed:
        values = _mirrored(values, values == 0, "zero")
    if table.names.dtype != pl.String and table.features.dtype == pl.String:
        note("names: the headers, in place of row numbers")
        table = table._replace(names=table.features)
    return table._replace(values=values)


def classify(table: Table, options: Namespace) -> Table:
    """The table with its kind. A matrix is whole, and its columns are in the order of its rows."""
    if options.kind == "observations":
        return table
    n, width = table.values.shape
    rows = _rows_named_by_columns(table)
    if len(rows) == n and rows != sorted(rows):
        order = np.argsort(rows)
        table = table._replace(values=table.values[:, order], features=table.features[order])
    if n == width > 2:
        table = table._replace(values=_mirrored(table.values, np.isnan(table.values), "empty"))
    table = table._replace(kind=options.kind or _detect(table, bool(rows)))
    if table.kind == "distances" and width == 1 < n:
        return _from_condensed(table)
    return _completed(table, options) if table.kind != "observations" and n == width else table
