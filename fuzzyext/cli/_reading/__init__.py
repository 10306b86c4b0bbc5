"""From a file to a table of named objects.

Libraries turn the bytes into a grid of cells (`formats`, `delimited`, `grid`). The grid is half a
matrix (`triangles`), or has a header and a body (`layout`). The body is a list of `pairs`, or its
columns get `roles` (`keys` finds IDs and labels) and their `cells` become values. Those are
observations, or one of the `matrices`.

Each step says what it decided. Where two readings are likely it refuses, and names the option that
settles the matter.
"""

from argparse import Namespace
from typing import Any

from fuzzyext.cli._messages import note
from fuzzyext.cli._reading.cells import read_weights, refuse_gaps, table_of, without_incomplete
from fuzzyext.cli._reading.formats import Sparse, read_file
from fuzzyext.cli._reading.keys import refuse_possible_keys
from fuzzyext.cli._reading.layout import below_header, without_margins
from fuzzyext.cli._reading.matrices import classify
from fuzzyext.cli._reading.pairs import holds_pairs, read_pairs
from fuzzyext.cli._reading.roles import assign_roles
from fuzzyext.cli._reading.table import Table, numbered
from fuzzyext.cli._reading.triangles import read_triangle

__all__ = ["Table", "read_table"]


def _transposed(table: Table) -> Table:
    if not hasattr(table.values, "T"):
        raise ValueError("--transpose needs features that are all numbers")
    note("transposed: the features above are the objects")
    return Table(table.values.T.copy(), table.features, table.names)


def _sparse_table(matrix: Any, options: Namespace) -> Table:
    for name in "names", "columns", "exclude", "skip", "weights", "drop_incomplete":
        if getattr(options, name):
            raise ValueError(f"--{name.replace('_', '-')} does not apply to a sparse matrix")
    n, width = (matrix := matrix.T.tocsr() if options.transpose else matrix).shape
    if options.kind not in ("observations", "relation") and (options.kind or n == width):
        raise ValueError("a sparse matrix is read --as observations or --as relation: pass one")
    return Table(matrix, numbered(n), numbered(width), options.kind or "observations")


def read_table(options: Namespace) -> Table:
    content = read_file(options)
    if isinstance(content, Sparse):
        return _sparse_table(content.matrix, options)
    grid = without_margins(content, options.skip)
    if triangle := read_triangle(grid, options):
        return classify(triangle, options)
    grid = below_header(grid, options.header)
    columns = grid.columns()
    if holds_pairs(columns, options):
        return read_pairs(grid, columns, options)

    roles = assign_roles(grid, columns, options)
    table = table_of(grid, roles, options)
    if roles.weights:
        table = table._replace(weights=read_weights(grid, roles, options)[: len(table.names)])
    table = classify(_transposed(table) if options.transpose else table, options)
    observations = table.kind == "observations"
    if observations and options.drop_incomplete:
        table = without_incomplete(table)
    elif not options.mixed:
        as_in_file = table.values.T if options.transpose else table.values
        refuse_gaps(grid, roles, as_in_file, observations=observations)
    if observations and options.columns is None and not options.transpose:
        refuse_possible_keys(roles.features, named=roles.names is not None, mixed=options.mixed)
    return table
