"""What each column of a sheet is for: names, a feature, or nothing."""

import re
from argparse import Namespace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from fuzzyext.cli._layout import Sheet
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._numerals import is_amount, is_matrix_diagonal, is_missing, is_truth

_SAMPLE = 100
_SHORTEST_COUNT = 5  # fewer values may run 1, 2, 3 by chance
_ID_HEADER = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^unnamed: 0$|^__index_level_\d+__$)|[a-z]I[dD]$"
)
_FRACTION = re.compile(r"\.\d*[1-9]\d*$")
_SERIAL_HEADER = re.compile(
    r"(?i)^[#№]$|^(row|obs|observation|case|sample|subject|patient|item|object|key)s?$"
    r"|(^|[\W_])(no|nr|num|number|index|idx|code|zip)\.?$"
)


class Column:
    def __init__(self, place: int, header: str, cells: pl.Series) -> None:
        self.place, self.header, self.cells = place, header, cells

    def __str__(self) -> str:
        return self.header or f"column {self.place + 1}"

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all along the column, without the missing ones."""
        cells = self.cells.drop_nulls()
        spread = cells.gather_every(len(cells) // _SAMPLE + 1).to_list()
        return [text for cell in spread if not is_missing(text := str(cell))]

    @cached_property
    def is_numeric(self) -> bool:
        """A few typos do not make a column text: they are to be reported."""
        if self.header.lower() == "name":
            return False
        top = self.cells[:_SAMPLE]
        if top.dtype != pl.String or not top.cast(pl.Float64, strict=False).has_nulls():
            return True
        meant = sum(is_amount(cell) or is_truth(cell) for cell in self.sample)
        return 3 * meant >= len(self.sample) > 0

    @cached_property
    def is_distinct(self) -> bool:
        return self.cells.drop_nulls().n_unique() == len(self.cells)

    @property
    def is_category(self) -> bool:
        return 2 * self.cells.n_unique() <= len(self.cells)

    @cached_property
    def serials(self) -> pl.Series | None:
        """The values, if they are whole and all different."""
        if _FRACTION.search(str(self.cells[0])):
            return None
        for cells in self.cells[:_SAMPLE], self.cells:  # the first spares most columns a full pass
            values = cells.cast(pl.Float64, strict=False)
            if values.null_count() or (values % 1 != 0).any() or values.n_unique() < len(values):
                return None
        return values

    def identifies(self, leftmost: bool) -> bool:
        """Whether the column holds IDs or row numbers."""
        if _ID_HEADER.search(self.header):
            return True
        if self.serials is None:
            return False
        if _SERIAL_HEADER.search(self.header) or self._has_leading_zeros():
            return True
        values = self.serials.to_numpy()
        gapless = np.ptp(values) == len(values) - 1 and len(values) >= _SHORTEST_COUNT
        counts = gapless and (leftmost or values.min() in (0, 1)) and self.serials.is_sorted()
        return bool(counts) and self.header.lower() not in ("x", "y", "z")

    def _has_leading_zeros(self) -> bool:
        return any(re.fullmatch(r"0\d+", cell) for cell in self.sample)


class Roles(NamedTuple):
    names: Column | None
    features: list[Column]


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


def _chosen(words: str | None, columns: list[Column]) -> list[Column]:
    if words is None:
        return []
    parts = [words] if any(column.header == words for column in columns) else words.split(",")
    return list(dict.fromkeys(column for part in parts for column in _find(part, columns)))


def _is_matrix(columns: list[Column]) -> bool:
    square = len(columns) == len(columns[0].cells)
    return square and is_matrix_diagonal(column.cells[i] for i, column in enumerate(columns))


def _identifiers(numeric: list[Column], options: Namespace) -> list[Column]:
    if len(numeric) < 2 or _is_matrix(numeric):
        return []
    if options.kind in ("distances", "relation") or _is_matrix(numeric[1:]):
        return numeric[:1] if len(numeric) == len(numeric[0].cells) + 1 else []
    # An empty corner stands over names, as pandas and R write them.
    found = [
        column
        for column in numeric
        if column.identifies(column is numeric[0])
        or (column.place == 0 and not column.header and numeric[1].header)
    ]
    return found[: len(numeric) - 1]


def _best_names(texts: list[Column], identifiers: list[Column], first: Column) -> Column | None:
    leading = [column for column in texts if column.place < first.place]
    preferred = chain(
        (column for column in leading if column.is_distinct),
        identifiers,
        (column for column in leading if not column.is_category),
        (column for column in texts if column.is_distinct),
        leading,
    )
    return next(preferred, None)


def _why_skipped(column: Column, identifiers: list[Column]) -> str:
    if column in identifiers:
        return "IDs or row numbers"
    if column.is_numeric:
        return "not chosen"
    if any(map(is_amount, column.sample)):
        return "mostly text, with some numbers"
    return "text" if column.sample else "empty"


def _warn_of_serials(features: list[Column]) -> None:
    first = features[0]
    suspect = first.place == 0 and len(features) > 1 and len(first.cells) > 2
    if (
        suspect
        and first.serials is not None
        and first.serials.is_sorted()
        and not _is_matrix(features)
    ):
        note(f"warning: {first} holds rising whole numbers; if they are IDs, pass --names 1")


def assign_roles(sheet: Sheet, options: Namespace) -> Roles:
    """Follows the options, decides the rest, and says what it decided."""
    columns = [Column(i, sheet.headers[i], cells) for i, cells in enumerate(sheet.body)]
    names = _find(options.names, columns)[0] if options.names else None
    excluded, chosen = _chosen(options.exclude, columns), _chosen(options.columns, columns)
    present = [column for column in columns if column.header or column.cells.count()]
    taken = {names, *excluded, *chosen}
    numeric = [c for c in present if c not in taken and c.is_numeric]
    texts = [c for c in present if c not in taken and not c.is_numeric and c.sample]
    identifiers = [c for c in _identifiers(numeric + chosen, options) if c not in taken]
    others = {names, *excluded, *identifiers}
    features = [c for c in (numeric if options.columns is None else chosen) if c not in others]
    if not features:
        raise ValueError(f"no column of numbers is left among {listed(columns)}")
    names = names or _best_names(texts, identifiers, features[0])

    note(f"names: {names or 'none; the rows are numbered from 1'}")
    note(f"features: {listed(features)}")
    used = {names, *features}
    if skipped := [f"{c} ({_why_skipped(c, identifiers)})" for c in present if c not in used]:
        note(f"skipped: {', '.join(skipped) if options.columns is None else listed(skipped)}")
    if options.columns is None:
        _warn_of_serials(features)
    return Roles(names, features)
