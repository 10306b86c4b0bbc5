"""From a file to a table of named objects.

Libraries turn the bytes into a grid of cells (`formats`, `delimited`, `grid`). The grid is half a
matrix (`triangles`), or has a header and a body (`layout`). The body is a list of `pairs`, or its
columns get `roles` (`keys` finds IDs and labels) and their `cells` become values. Those are
observations, or one of the `matrices`.

Each step says what it decided. Where two readings are likely it refuses, and names the option that
settles the matter.
"""

from argparse import Namespace

from fuzzyext.cli._messages import note
from fuzzyext.cli._reading.cells import refuse_gaps, table_of, without_incomplete
from fuzzyext.cli._reading.formats import read_grid
from fuzzyext.cli._reading.keys import refuse_possible_keys
from fuzzyext.cli._reading.layout import below_header, without_margins
from fuzzyext.cli._reading.matrices import classify
from fuzzyext.cli._reading.pairs import holds_pairs, read_pairs
from fuzzyext.cli._reading.roles import assign_roles
from fuzzyext.cli._reading.table import Table
from fuzzyext.cli._reading.triangles import read_triangle

__all__ = ["Table", "read_table"]


def _transposed(table: Table) -> Table:
    if not hasattr(table.values, "T"):
        raise ValueError("--transpose needs features that are all numbers")
    note("transposed: the features above are the objects")
    return Table(table.values.T.copy(), table.features, table.names)


def read_table(options: Namespace) -> Table:
    grid = without_margins(read_grid(options), options.skip)
    if triangle := read_triangle(grid, options):
        return classify(triangle, options)
    grid = below_header(grid, options.header)
    columns = grid.columns()
    if holds_pairs(columns, options):
        return read_pairs(grid, columns, options)

    roles = assign_roles(grid, columns, options)
    table = table_of(grid, roles, options)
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
