"""Whether a table holds observations, distances or a relation. A doubtful one is refused."""

from argparse import Namespace

import numpy as np
import polars as pl

from fuzzyext._input.matrices import distances
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.cli._messages import note
from fuzzyext.cli._table import Table, numbered

_NOISE = 1e-5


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


def _doubt(what: str) -> ValueError:
    return ValueError(
        f"the table may hold {what}: pass --as observations, --as distances or --as relation"
    )


def _detect(table: Table, named: bool) -> str:
    values = table.values
    n, width = values.shape
    if width == 1 and table.features.dtype != pl.String and n >= 6 and values.min() > 0:
        count = objects_in(values[:, 0])
        if count * (count - 1) // 2 == n:
            raise _doubt(f"one feature, or the condensed distances of {count} objects")
    if n != width and width > 2 and named and not table.features[0].isdecimal():
        raise _doubt(f"a matrix that lacks {n - width} of its {n} columns")
    if n != width or (n < 3 and not named):
        return "observations"
    noise = _NOISE * np.abs(values).max()
    zeros = np.abs(values.diagonal()).max() <= noise and values.min() >= -noise
    ones = np.abs(values.diagonal() - 1).max() <= _NOISE and values.max() <= 1 + _NOISE
    if (zeros or ones) and (named or np.abs(values - values.T).max() <= noise):
        note(f"read as: {'distances' if zeros else 'a relation'} (its diagonal is all {int(ones)})")
        return "distances" if zeros else "relation"
    # A symmetric matrix has the same sums both ways, in whatever order its columns stand.
    balanced = np.abs(np.sort(values.sum(axis=0)) - np.sort(values.sum(axis=1))).max() <= noise
    if named or zeros or ones or balanced:
        raise _doubt("observations, or a matrix that compares the objects")
    return "observations"


def classify(table: Table, options: Namespace) -> tuple[str, Table]:
    """The kind of a table, and the table with a matrix's columns in the order of its rows."""
    rows = [] if options.kind == "observations" else _rows_named_by_columns(table)
    if len(rows) == len(table.values) and rows != sorted(rows):
        order = np.argsort(rows)
        table = Table(table.values[:, order], table.names, table.features[order])
    kind = options.kind or _detect(table, bool(rows))
    n, width = table.values.shape
    if kind == "distances" and width == 1 < n:
        return kind, _from_condensed(table)
    only_headers = table.names.dtype != pl.String and table.features.dtype == pl.String
    if kind != "observations" and n == width and only_headers:
        note("names: the headers, in place of row numbers")
        table = table._replace(names=table.features)
    return kind, table


def _from_condensed(table: Table) -> Table:
    condensed = distances(table.values[:, 0], "the table", Call()).values
    n = objects_in(condensed)
    square = square_form(condensed, allocate((n, n), "the matrix", "pass the observations"))
    return Table(square, numbered(n), numbered(n))
