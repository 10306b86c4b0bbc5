"""Whether a table holds observations, distances or a relation. A doubtful one is refused."""

from argparse import Namespace

import numpy as np
import polars as pl

from fuzzyext._call import Call
from fuzzyext._input.matrices import distances
from fuzzyext._machine import allocate
from fuzzyext._shapes import objects_in, square_form
from fuzzyext.cli._messages import note
from fuzzyext.cli._table import Table, numbered

_NOISE = 1e-5


def _names_columns_as_rows(table: Table) -> bool:
    n, width = table.values.shape
    return n == width and sorted(table.names.to_list(), key=str) == sorted(table.features)


def _detect(table: Table) -> str:
    values = table.values
    n, width = values.shape
    doubt = None
    if table.features == ["1"] and n >= 6 and values.min() >= 0:
        count = objects_in(values[:, 0])
        if count * (count - 1) // 2 == n:
            doubt = f"one feature, or the condensed distances of {count} objects"
    elif n == width > 1:
        named, noise = _names_columns_as_rows(table), _NOISE * np.abs(values).max()
        symmetric = n > 2 and np.abs(values - values.T).max() <= noise
        zeros = np.abs(values.diagonal()).max() <= noise and values.min() >= -noise
        ones = np.abs(values.diagonal() - 1).max() <= _NOISE and values.max() <= 1 + _NOISE
        if (zeros or ones) and (named or symmetric):
            note(
                f"read as: {'distances' if zeros else 'a relation'} (square, with {int(ones)} on the diagonal)"
            )
            return "distances" if zeros else "relation"
        if named or symmetric or ((zeros or ones) and n > 2):
            doubt = "observations, or a matrix that compares the objects"
    if doubt:
        raise ValueError(
            f"the table may hold {doubt}: pass --as observations, --as distances or --as relation"
        )
    return "observations"


def classify(table: Table, options: Namespace) -> tuple[str, Table]:
    """The kind of a table, and the table with a matrix's columns in the order of its rows."""
    if options.kind != "observations" and _names_columns_as_rows(table):
        names = table.names.to_list()
        if names != table.features:
            place = {feature: i for i, feature in enumerate(table.features)}
            table = Table(table.values[:, [place[name] for name in names]], table.names, names)
    kind = options.kind or _detect(table)
    n, width = table.values.shape
    if kind == "distances" and width == 1 < n:
        return kind, _from_condensed(table)
    if kind != "observations" and n == width and table.names.dtype.is_integer() and table.features[0] != "1":
        note("names: those of the columns")
        table = table._replace(names=pl.Series("object", table.features))
    return kind, table


def _from_condensed(table: Table) -> Table:
    condensed = distances(table.values[:, 0], "the table", Call()).values
    n = objects_in(condensed)
    square = square_form(condensed, allocate((n, n), "the matrix", "pass the observations"))
    return Table(square, numbered(n), [str(i + 1) for i in range(n)])
