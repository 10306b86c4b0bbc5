"""The cells of a file, whatever its format was."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzyext._model.types import Floats, Integers
from fuzzyext.cli._reading import numerals

SAMPLE_COLUMNS = 200  # enough to show how a table is laid out, however wide it is
_SAMPLE_CELLS = 100
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]+\s*(\D+)")


class Column:
    def __init__(self, place: int, header: str, cells: pl.Series, stored: pl.Series | None) -> None:
        self.place, self.header, self.cells, self.stored = place, header, cells, stored

    def __str__(self) -> str:
        return self.header or f"column {self.place + 1}"

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == pl.String and not self.is_numeric and bool(self.sample)

    @cached_property
    def sample(self) -> list[str]:
        return _spread(self.cells)

    @cached_property
    def top(self) -> Floats:
        return _plain_numbers(self.cells[:_SAMPLE_CELLS])

    @cached_property
    def is_numeric(self) -> bool:
        """Typos and units do not make a column text: they are to be reported."""
        if self.cells.dtype != pl.String:
            return self.cells.dtype.is_numeric()
        if not np.isnan(self.top).any():
            return True
        meant = sum(numerals.is_amount(cell) or numerals.is_truth(cell) for cell in self.sample)
        units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, self.sample)}
        has_unit = self.place > 0 and len(units) == 1 and None not in units
        return has_unit or 3 * meant >= len(self.sample) > 0

    @cached_property
    def is_distinct(self) -> bool:
        return self.cells.drop_nulls().n_unique() == len(self.cells)

    @cached_property
    def whole_numbers(self) -> Floats | None:
        """The values, if every one is whole."""
        if not _is_whole(self.top):  # spares most columns a full pass
            return None
        values = _plain_numbers(self.cells)
        return values if _is_whole(values) else None

    @property
    def missing(self) -> NDArray[np.bool_]:
        """Which cells are empty, or say that they have no value."""
        marked = self.cells.cast(pl.String).str.to_lowercase().is_in(numerals.MISSING)
        return marked.fill_null(True).to_numpy()

    @property
    def unparsed(self) -> pl.Series:
        """The cells that the file holds as text."""
        if self.cells.dtype != pl.String:
            return pl.Series(dtype=pl.String)
        return (
            self.cells if self.stored is None else self.cells.set(self.stored.is_not_null(), None)
        )

    def numbers(self, mark: str) -> pl.Series:
        """Null for each cell that is no number. What the file stores as one is not parsed again."""
        if self.stored is None:
            return numerals.to_numbers(self.cells, mark)
        return self.stored.fill_null(numerals.to_numbers(self.unparsed, mark))

    def names(self) -> pl.Series:
        names = self.cells.cast(pl.String).fill_null("")
        if self.cells.dtype.is_float():
            names = names.str.strip_suffix(".0")
        return names.alias(self.header or "object")


def _plain_numbers(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy()


def _is_whole(values: Floats) -> bool:
    return bool((np.isfinite(values) & (values == np.rint(values))).all())


def _spread(cells: pl.Series) -> list[str]:
    """Cells from all along a column, without the missing ones."""
    cells = cells.drop_nulls()
    spread = map(str, cells.gather_every(len(cells) // _SAMPLE_CELLS + 1).to_list())
    return [cell for cell in spread if not numerals.is_missing(cell)]


def numbers_of(columns: Sequence[Column], mark: str | None) -> Floats:
    """NaN for each cell that is no number. One decimal mark holds for all the columns."""
    mark = mark or numerals.decimal_mark(
        [_spread(column.unparsed) for column in columns[:SAMPLE_COLUMNS]]
    )
    numbers = {str(place): column.numbers(mark) for place, column in enumerate(columns)}
    return pl.DataFrame(numbers).to_numpy(order="c", writable=True)


class Grid(NamedTuple):
    cells: pl.DataFrame  # text is trimmed, and an empty cell is null
    rows: Integers  # the number of each row in the file, from 1
    headers: list[str] | None = None  # None until they are found; "" where a column has none
    stored: pl.DataFrame | None = None  # of a workbook: the cells that it holds as numbers
    index_headers: tuple[str, ...] = ()  # of the columns that the file marks as its index

    def only(self, rows: slice | NDArray[np.bool_]) -> "Grid":
        def part(frame: pl.DataFrame) -> pl.DataFrame:
            return frame[rows] if isinstance(rows, slice) else frame.filter(rows)

        stored = None if self.stored is None else part(self.stored)
        return self._replace(cells=part(self.cells), rows=self.rows[rows], stored=stored)

    def columns(self) -> list[Column]:
        parts = zip_longest(
            self.headers or [], self.cells, [] if self.stored is None else self.stored
        )
        return [Column(at, header or "", *cells) for at, (header, *cells) in enumerate(parts)]


def grid_of(cells: pl.DataFrame, **known: Any) -> Grid:
    return Grid(cells, np.arange(1, cells.height + 1), **known)


def frame_of(rows: Iterable[Sequence[object]], dtype: type[pl.DataType]) -> pl.DataFrame:
    """Short rows are filled out with nulls."""
    columns = enumerate(zip_longest(*rows))
    return pl.DataFrame([pl.Series(str(place), cells, dtype) for place, cells in columns])


def trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    text = pl.all().str.strip_chars()
    return cells.select(pl.when(text != "").then(text))
