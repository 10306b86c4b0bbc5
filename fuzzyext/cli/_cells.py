"""A file of any format as a grid of cells."""

import gzip
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np
import polars as pl

from fuzzyext.cli._delimited import grid_of, split
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._numerals import is_number

_MARKS_TO_BLANKS = bytes.maketrans(b',;"', b"   ")


class Cells(NamedTuple):
    """One row for each row of the file. Text is trimmed, and an empty cell is null."""

    grid: pl.DataFrame
    headers: list[str] | None = None  # of a format that keeps them apart; "" where there is none


def _workbook(data: bytes, options: Namespace) -> Cells:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and other things never read
        sheets = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets
        titles = [sheet.title for sheet in sheets]
        if options.sheet:
            sheets = [each for each in sheets if each.title.casefold() == options.sheet.casefold()]
        if not sheets:
            raise ValueError(f"it has no sheet {options.sheet!r}, only {listed(titles)}")
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record wrong ones
            rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
            if sum(any(map(is_number, row)) for row in rows) > 1:
                break
    if len(titles) > 1:
        note(f"sheet: {sheet.title} (of {listed(titles)})")
    return Cells(grid_of(rows))


def _parquet(data: bytes, options: Namespace) -> Cells:
    frame = pl.read_parquet(data)
    columns = []
    for column in frame:
        if isinstance(column.dtype, pl.List):
            column = column.list.to_array(len(column[0]))
        if isinstance(column.dtype, pl.Array):  # an embedding
            names = [f"{column.name}[{i}]" for i in range(column.dtype.size)]
            columns += column.arr.to_struct(names).struct.unnest().get_columns()
        else:
            columns.append(column)
    return Cells(pl.DataFrame(map(_number_or_text, columns)), [column.name for column in columns])


def _number_or_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        return column
    return column.cast(pl.UInt8 if column.dtype == pl.Boolean else pl.String)


def _array(data: bytes, options: Namespace) -> Cells:
    array = np.load(BytesIO(data), allow_pickle=False)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not a table of numbers")
    grid = pl.from_numpy(np.column_stack([array]).astype(np.float64, copy=False), orient="row")
    return Cells(grid, [""] * grid.width)


def _text(data: bytes, options: Namespace) -> Cells:
    # Numbers would drown the few letters, and words run together look like no language.
    words = b" ".join(data.translate(_MARKS_TO_BLANKS, b"0123456789.-").split())
    era = chardet.EncodingEra.MODERN_WEB
    encoding = (
        options.encoding
        or chardet.detect(words, max_bytes=len(words) + 1, encoding_era=era)["encoding"]
    )
    if encoding is None:
        raise ValueError("it is not xlsx, Parquet, npy or text (if it is text, pass --encoding)")
    if not options.encoding and not encoding.lower().startswith(("ascii", "utf")):
        note(f"encoding: {encoding} (pass --encoding if names look wrong)")
    return Cells(split(data.decode(encoding).removeprefix("\ufeff"), options.separator))


_READERS: dict[bytes, Callable[[bytes, Namespace], Cells]] = {
    b"PK\x03\x04": _workbook,
    b"PAR1\x15": _parquet,
    b"\x93NUMPY": _array,
    b"\x1f\x8b": lambda data, options: _read(gzip.decompress(data), options),
    b"": _text,
}


def _read(data: bytes, options: Namespace) -> Cells:
    reader = next(reader for start, reader in _READERS.items() if data.startswith(start))
    return reader(data, options)


def read_cells(options: Namespace) -> Cells:
    piped = options.file == "-"
    data = sys.stdin.buffer.read() if piped else Path(options.file).read_bytes()
    try:
        return _read(data, options)
    except (MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:  # each library has its own kinds for a damaged file
        cause = str(error).partition("\n")[0]
        source = "standard input" if piped else options.file
        raise ValueError(f"cannot read {source}: {cause}") from error
