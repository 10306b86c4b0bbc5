"""What each column is for: names, a feature, or nothing."""

import re
from argparse import Namespace
from itertools import chain
from typing import NamedTuple

import polars as pl

from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._reading.grid import Column, Grid
from fuzzyext.cli._reading.keys import is_id, is_label
from fuzzyext.cli._reading.numerals import is_amount, is_matrix_diagonal

_IDS, _LABELS = "IDs or row numbers", "class labels"
_LATITUDE, _LONGITUDE = r"(?i)latitud|(\b|_)lat(\b|_)", r"(?i)longitud|(\b|_)(long?|lng)(\b|_)"
_ON_SPHERE = ("greatcircle", "haversine")


class Roles(NamedTuple):
    names: Column | None
    features: list[Column]
    weights: Column | None = None


def _find(word: str, columns: list[Column]) -> list[Column]:
    """The columns that a header, a number or a range of either stands for."""
    word = word.strip()
    for fold in str, str.casefold:
        if found := [column for column in columns if fold(column.header) == fold(word) != ""]:
            return found
    if word.isdecimal() and 1 <= int(word) <= len(columns):
        return [columns[int(word) - 1]]
    first, colon, last = word.partition(":")
    if colon:
        return columns[_find(first, columns)[0].place : _find(last, columns)[-1].place + 1]
    raise ValueError(f"there is no column {word!r}; the columns are {listed(columns)}")


def chosen(words: str | None, columns: list[Column]) -> list[Column]:
    """The columns that an option lists."""
    if words is None:
        return []
    parts = [words] if any(column.header == words for column in columns) else words.split(",")
    return list(dict.fromkeys(column for part in parts for column in _find(part, columns)))


def _is_matrix(columns: list[Column]) -> bool:
    square = len(columns) == len(columns[0].cells)
    return square and is_matrix_diagonal(column.cells[i] for i, column in enumerate(columns))


def _keys(numeric: list[Column], options: Namespace) -> dict[Column, str]:
    """The columns of numbers that are no features, and why."""
    if len(numeric) < 2 or _is_matrix(numeric):
        return {}
    if options.kind in ("distances", "relation") or _is_matrix(numeric[1:]):
        return {numeric[0]: _IDS} if len(numeric) == len(numeric[0].cells) + 1 else {}
    keys = {}
    for column in numeric:
        # An empty corner stands over names, as pandas and R write them.
        under_corner = column.place == 0 and not column.header and numeric[1].header
        if under_corner or is_id(column, leftmost=column is numeric[0]):
            keys[column] = _IDS
        elif is_label(column, mixed=options.mixed):
            keys[column] = _LABELS
    return dict(list(keys.items())[: len(numeric) - 1])


def _best_names(
    texts: list[Column], ids: list[Column], first_number: int, *, mixed: bool
) -> Column | None:
    leading = [column for column in texts if column.place < first_number]
    preferred = chain(
        (column for column in ids + texts if column.header.lower() in ("name", "names")),
        (column for column in leading if column.is_distinct),
        ids,
        # Names may repeat now and then, but a few repeated values are categories.
        (c for c in leading if not mixed and 2 * c.cells.n_unique() > len(c.cells)),
        (column for column in texts if column.is_distinct),
    )
    return next(preferred, None)


def _coordinates(features: list[Column]) -> list[Column]:
    """Latitude and then longitude, if headers tell them. Maps often list them the other way."""
    found = [
        [column for column in features if re.search(pattern, column.header)]
        for pattern in (_LATITUDE, _LONGITUDE)
    ]
    return [*found[0], *found[1]] if len(found[0]) == len(found[1]) == 1 else features


def _why_skipped(column: Column) -> str:
    if column.is_numeric:
        return "not chosen"
    if column.cells.dtype != pl.String:
        return str(column.cells.dtype.base_type()).lower()
    if any(map(is_amount, column.sample)):
        return "mostly text, with some numbers"
    return "text" if column.sample else "empty"


def _refuse_lost_formulas(columns: list[Column]) -> None:
    for column in columns:
        if column.stored is not None and not column.cells.count():
            raise ValueError(
                f"column {column.header!r} has no values. If it holds formulas, open the workbook "
                f"in a spreadsheet and save it, so that they are computed; "
                f"or pass --exclude {column.place + 1}"
            )


def assign_roles(grid: Grid, columns: list[Column], options: Namespace) -> Roles:
    """Follows the options, decides the rest, and says what it decided."""
    names = _find(options.names, columns)[0] if options.names else None
    excluded, wanted = chosen(options.exclude, columns), chosen(options.columns, columns)
    weights = _find(options.weights, columns)[0] if options.weights else None
    present = [column for column in columns if column.header or column.cells.count()]
    taken = {names, weights, *excluded, *wanted}
    free = [column for column in present if column not in taken]
    index = [column for column in free if column.header in grid.index_headers]
    numeric = [column for column in free if column.is_numeric and column not in index]
    texts = [column for column in free if column.is_text and column not in index]
    keys = {c: why for c, why in _keys(numeric + wanted, options).items() if c not in taken}
    keys = dict.fromkeys(index, "the index") | keys

    # pandas makes up a header for an index that has none, and then real names serve better.
    names = names or next((c for c in index if c.is_text or not c.header.startswith("__")), None)
    first_number = min((c.place for c in numeric + wanted if c not in keys), default=len(columns))
    ids = [column for column, why in keys.items() if why != _LABELS]
    names = names or _best_names(texts, ids, first_number, mixed=options.mixed)
    if options.columns is None:
        _refuse_lost_formulas(free)
        if options.mixed:  # text that differs in every row sets no two objects apart from the rest
            keys |= {column: _LABELS for column in texts if is_label(column, mixed=True)}
            numeric += [column for column in texts if not column.is_distinct]
        wanted = sorted((c for c in numeric if c not in keys), key=lambda column: column.place)
    features = [column for column in wanted if column not in (names, weights, *excluded)]
    if options.metric in _ON_SPHERE:
        features = _coordinates(features)
    if not features:
        raise ValueError(f"no column of numbers is left among {listed(columns)}")

    note(f"names: {names or 'none; the rows are numbered from 1'}")
    note(f"features: {listed(features)}")
    used = {names, weights, *features}
    if skipped := [f"{c} ({keys.get(c) or _why_skipped(c)})" for c in present if c not in used]:
        note(f"skipped: {', '.join(skipped) if options.columns is None else listed(skipped)}")
    return Roles(names, features, weights)
