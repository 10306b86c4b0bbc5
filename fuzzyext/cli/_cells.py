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


class Cells(NamedTuple):
    """One row for each row of the file. Text is trimmed, and an empty cell is null."""

    grid: pl.DataFrame
    headers: list[str] | None = None  # of a format that keeps them apart; "" where there is none


def _trimmed(grid: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String).str.strip_chars()
    return grid.with_columns(pl.when(text != "").then(text))


def _workbook(data: bytes, options: Namespace) -> Cells:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and other things never read
        sheets = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets
        titles = [sheet.title for sheet in sheets]
        wanted = (options.sheet or titles[0]).casefold()
        sheet = next((sheet for sheet in sheets if sheet.title.casefold() == wanted), None)
        if sheet is None:
            raise ValueError(f"it has no sheet {options.sheet!r}, only {listed(titles)}")
        sheet.reset_dimensions()  # some programs record wrong ones
        rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
    if len(sheets) > 1:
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
    encoding = options.encoding or chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB
    )["encoding"]  # fmt: skip
    if encoding is None:
        raise ValueError("it is not a text table, xlsx, Parquet or npy")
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
        grid, headers = _read(data, options)
    except (MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:  # each library has its own kinds for a damaged file
        cause = str(error).partition("\n")[0]
        source = "standard input" if piped else options.file
        raise ValueError(f"cannot read {source}: {cause}") from error
    return Cells(_trimmed(grid), headers)
