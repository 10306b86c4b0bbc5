"""A list of pairs: each row has two names, and their distance or similarity."""

import math
import re
from argparse import Namespace
from typing import Any

import numpy as np
import polars as pl

from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.machine import allocate
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._reading.cells import read_numbers, refuse_gaps
from fuzzyext.cli._reading.grid import Column, Grid
from fuzzyext.cli._reading.keys import is_id
from fuzzyext.cli._reading.roles import Roles, chosen
from fuzzyext.cli._reading.table import Kind, Table

_LEAST_NUMBERED = 4  # fewer rows of small whole numbers look like pairs by chance
# The share of the objects that stand in both columns. Words seldom do so by chance.
_LEAST_SHARED, _LEAST_SHARED_WORDS = 1 / 3, 1 / 10
_END_HEADERS = {("from", "to"), ("source", "target")}
_DISTANCE_HEADER = re.compile(r"(?i)dist|dissim|length|cost|^km$|^d$")
_SIMILARITY_HEADER = re.compile(
    r"(?i)simil|^sim$|corr|affinity|tanimoto|identity|score|weight|count"
)
_KINDS: dict[str, Kind] = {"distances": "distances", "similarities": "relation"}


def _candidates(columns: list[Column], options: Namespace) -> list[Column]:
    excluded = chosen(options.exclude, columns)
    wanted = chosen(options.columns, columns) or [c for c in columns if c.cells.count()]
    found = [column for column in wanted if column not in excluded]
    if len(found) > 3 and found[0].is_numeric and is_id(found[0], leftmost=True):
        del found[0]  # row numbers
    numeric = [column for column in found if column.is_numeric]
    if len(numeric) == 1:  # wherever it stands, and whatever remarks follow
        return [column for column in found if not column.is_numeric][:2] + numeric
    return found


def _may_number_pairs(a: Floats, b: Floats, value: Column) -> bool:
    """Points on a lattice have two whole coordinates too, but they vary where those are equal."""
    to_itself = value.cells.filter(a == b)
    if len(a) < _LEAST_NUMBERED or len(np.union1d(a, b)) > len(a) + 1 or to_itself.n_unique() > 1:
        return False
    one_way = ((a < b).all() or (a > b).all()) and len(np.unique(a)) < len(a)
    return bool(one_way) or len(to_itself) > 2 or value.whole_numbers is None


def _look_like_pairs(columns: list[Column]) -> bool:
    """Whether the first two columns draw on one set of names, and few pairs come twice."""
    if len(columns) < 3 or not columns[2].is_numeric:
        return False
    first, second, value = columns[:3]
    if (first.header.lower(), second.header.lower()) in _END_HEADERS:
        return True
    if not (first.is_text and second.is_text):
        a, b = first.whole_numbers, second.whole_numbers
        if len(columns) > 3 or a is None or b is None or not _may_number_pairs(a, b, value):
            return False
    ends = pl.DataFrame({"a": first.names(), "b": second.names()})
    objects = pl.concat(ends.get_columns()).n_unique()
    shared = (sum(end.n_unique() for end in ends) - objects) / objects
    least = _LEAST_SHARED_WORDS if first.is_text and not first.is_distinct else _LEAST_SHARED
    return shared >= least and ends.n_unique() > 0.8 * ends.height


def holds_pairs(columns: list[Column], options: Namespace) -> bool:
    if options.kind in ("pairs", "observations") or options.columns:
        return options.kind == "pairs"
    found = _candidates(columns, options)
    if options.kind:  # distances or a relation, and three columns can be a matrix of three at most
        return len(found) == 3 and (len(found[0].cells) > 3 or found[1].is_text)
    if _look_like_pairs(found):
        raise ValueError(
            f"each row may hold a pair of objects, in {found[0]} and {found[1]}: "
            "pass --as pairs, or --as observations if each row is an object"
        )
    return False


def _find_kind(column: Column, values: Floats, to_itself: Floats, options: Namespace) -> Kind:
    if options.kind != "pairs":
        return options.kind
    if options.values:
        return _KINDS[options.values]
    if to_itself.size and np.ptp(to_itself) == 0 and to_itself[0] in (0, 1):
        return "relation" if to_itself[0] else "distances"
    if _DISTANCE_HEADER.search(column.header):
        return "distances"
    if _SIMILARITY_HEADER.search(column.header):
        if values.max() <= 1:
            return "relation"
    elif values.max() > 1:  # no similarity is
        return "distances"
    raise ValueError(
        f"{column} may hold distances, or similarities of at most 1: "
        "pass --values distances or --values similarities"
    )


def _numbered_ends(
    grid: Grid, first: Column, second: Column
) -> tuple[pl.Series, Integers, Integers]:
    """The objects in the order in which they appear, and the two of each row."""
    n = len(grid.rows)
    ends = pl.concat([first.names(), second.names()]).gather(
        np.arange(2 * n).reshape(2, n).T.ravel()
    )
    ends = ends.str.normalize("NFC")  # é is one letter or two, as the system that wrote it likes
    if (ends == "").any():
        raise ValueError(
            f"row {grid.rows[(ends == '').arg_true()[0] // 2]} lacks one of its two names"
        )
    names = ends.unique(maintain_order=True).alias("object")
    plain = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    if len(alike := names.filter(plain.is_duplicated())):
        note(f"warning: these are spelled alike, but taken as different: {listed(alike.to_list())}")
    numbers = ends.cast(pl.Enum(names)).to_physical().cast(pl.Int64).to_numpy()
    return names, numbers[::2], numbers[1::2]


def _refuse_conflicts(grid: Grid, places: Integers, values: Floats) -> None:
    _, first, which = np.unique(places, return_index=True, return_inverse=True)
    if (differs := values != values[first][which]).any():
        at = differs.argmax()
        rows = grid.rows[first[which[at]]], grid.rows[at]
        raise ValueError("rows {} and {} give two values for one pair".format(*rows))


def _far(distances: Floats, cut: float | None) -> float:
    """Beyond every listed distance, and beyond the cut, which must not join an absent pair."""
    reach = cut if cut is not None and math.isfinite(2 * cut) else 0.0
    return 2 * max(float(distances.max()), reach) or 1.0


def _matrix(n: int, places: Integers, values: Floats, kind: Kind, options: Namespace) -> Any:
    """`places` count along the rows of the matrix."""
    absent = options.absent
    gaps = n * (n - 1) - np.count_nonzero(places % (n + 1))
    if gaps and absent is None and kind == "distances":
        raise ValueError(
            f"{gaps:,} of the {n * (n - 1):,} distances between {n:,} objects are not listed: pass "
            "--absent far if they are beyond all that are, or --absent and their distance"
        )
    far = 0.0 if kind == "relation" else _far(values, options.distance)
    fill = far if absent in (None, "far") else absent
    if gaps:
        note(f"absent pairs: {fill:g}")
    if kind == "relation" and fill == 0 and gaps > len(places):
        from scipy.sparse import csr_array  # slow to import

        return csr_array((values, np.divmod(places, n)), shape=(n, n))
    matrix = allocate((n, n), "the matrix of all pairs", "pass similarities, which stay sparse")
    matrix[...] = fill
    np.fill_diagonal(matrix, kind == "relation")
    matrix.flat[places] = values
    return matrix


def read_pairs(grid: Grid, columns: list[Column], options: Namespace) -> Table:
    found = _candidates(columns, options)
    if len(found) != 3:
        raise ValueError(
            f"pairs need three columns, two of names and one of numbers, not {listed(found)}: "
            "pass --as pairs and --columns with the three"
        )
    roles = Roles(found[0], found[2:])
    values = read_numbers(grid, roles, options.decimal_mark)
    refuse_gaps(grid, roles, values, observations=False)
    values = values[:, 0]
    names, tails, heads = _numbered_ends(grid, *found[:2])
    n, kind = len(names), _find_kind(found[2], values, values[tails == heads], options)
    what = "distances" if kind == "distances" else "similarities"
    note(f"pairs: {found[0]} and {found[1]}, {n:,} objects; {what}: {found[2]}")

    places = tails * n + heads
    _refuse_conflicts(grid, places, values)
    if not options.directed:  # a pair holds both ways, unless the other way is listed too
        places, values = np.append(places, heads * n + tails), np.append(values, values)
    places, first = np.unique(places, return_index=True)
    return Table(_matrix(n, places, values[first], kind, options), names, names, kind)
