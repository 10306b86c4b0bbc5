"""A file of any format as a grid of cells. Its content tells the format, not its name."""

import gzip
import json
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import chardet
import numpy as np
import polars as pl
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fuzzyext._input.arrays import is_sparse
from fuzzyext.cli._messages import listed, note
from fuzzyext.cli._reading.delimited import split
from fuzzyext.cli._reading.grid import Grid, frame_of, grid_of, trimmed
from fuzzyext.cli._reading.numerals import is_number

_FORMATS = "a text table, xlsx, xls, ods, Parquet or npy"
_SAMPLE_ROWS = 100
_SAMPLE_BYTES = 1 << 16
_LEAST_NUMBERS = 4  # of a sheet with data; a page of notes has a date or a version at most

# Formats that users may well try, by how they begin.
_NOT_READ = {
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\x89HDF",
    "an Arrow (Feather) file": rb"ARROW1",
    "an SPSS file": rb"\$FL[23]@",
    "an R data file": rb"(RD[AX]\d\n)?X\n\0",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an ARFF file": rb"(?i)(\s*%.*\n)*\s*@relation\s",
    "a MEGA file": rb"(?i)\s*#mega\b",
    "a NEXUS file": rb"(?i)\s*#nexus\b",
    "XML or HTML": rb"(?i)\s*<(\?xml|!doctype|html|table)",
    "JSON, or a printed list (row 1 is in brackets)": (
        rb"\s*([\[{]\s*[\[{\"\r\n]|(\[[^\]\n]*\]|\([^)\n]*\)|\{.*\}),?\s*\n\s*[\[({])"
    ),
}


class Sparse(NamedTuple):
    """A SciPy matrix, which has no cells to look at."""

    matrix: Any


def _shown(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _count_numbers(sheet: CalamineSheet) -> int:
    rows = sheet.to_python(nrows=_SAMPLE_ROWS)
    return sum(is_number(str(cell)) for row in rows for cell in row)


def _find_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is not None:
        for name in book.sheet_names:
            if name.casefold() == wanted.casefold():
                return load(name)
        raise ValueError(f"it has no sheet {wanted!r}, only {listed(book.sheet_names)}")
    visible = [
        load(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in visible if _count_numbers(sheet) >= _LEAST_NUMBERS]
    sheets = sheets or [sheet for sheet in visible if sheet.height > 1] or visible[:1]
    if len(sheets) != 1:
        names = [sheet.name for sheet in sheets] or book.sheet_names
        raise ValueError(f"any of the sheets {listed(names)} may hold the data: pass --sheet")
    return sheets[0]


def _workbook(data: bytes, options: Namespace) -> Grid:
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    sheet = _find_sheet(book, options.sheet)
    if len(book.sheet_names) > 1:
        note(f"sheet: {sheet.name} (of {listed(book.sheet_names)})")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    shown = frame_of(([_shown(cell) for cell in row] for row in rows), pl.String)
    stored = ([cell if type(cell) in (int, float) else None for cell in row] for row in rows)
    return grid_of(trimmed(shown), stored=frame_of(stored, pl.Float64))


def _flattened(column: pl.Series) -> Iterator[pl.Series]:
    """An embedding gives a column for each entry. A type of no use here stays as it is."""
    if column.dtype == pl.List and len(lengths := column.list.len().drop_nulls().unique()) == 1:
        column = column.list.to_array(lengths[0])
    if isinstance(column.dtype, pl.Array) and column.dtype.inner.is_numeric():
        names = [f"{column.name}[{i}]" for i in range(column.dtype.size)]
        yield from column.arr.to_struct(names).struct.unnest()
    elif column.dtype in (pl.Boolean, pl.Categorical, pl.Enum, pl.Date, pl.Datetime, pl.Time):
        yield column.cast(pl.String)
    else:
        yield column


def _parquet(data: bytes, options: Namespace) -> Grid:
    frame = pl.read_parquet(data)
    pandas = json.loads(pl.read_parquet_metadata(BytesIO(data)).get("pandas", "{}"))
    index_headers = []
    for index in pandas.get("index_columns", []):
        if isinstance(index, str):
            index_headers.append(index)
        elif index["name"] is not None and index["name"] not in frame:  # a range is not stored
            steps = pl.int_range(frame.height) * index["step"]
            frame = frame.with_columns((index["start"] + steps).alias(str(index["name"])))
            index_headers.append(str(index["name"]))
    cells = pl.DataFrame([part for column in frame for part in _flattened(column)])
    return grid_of(cells, headers=cells.columns, index_headers=tuple(index_headers))


def _numbers(array: Any) -> Grid | Sparse:
    if is_sparse(array):
        return Sparse(array.tocsr())
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not a table of numbers")
    cells = pl.from_numpy(np.column_stack([array]).astype(np.float64, copy=False), orient="row")
    return grid_of(cells, headers=[""] * cells.width)


def _matrix_market(data: bytes, options: Namespace) -> Grid | Sparse:
    from scipy.io import mmread  # slow to import

    return _numbers(mmread(BytesIO(data), spmatrix=False))


def _zipped(data: bytes, options: Namespace) -> Grid | Sparse:
    if "format.npy" not in ZipFile(BytesIO(data)).namelist():
        return _workbook(data, options)
    from scipy.sparse import load_npz

    return _numbers(load_npz(BytesIO(data)))


def _text(data: bytes, options: Namespace) -> Grid:
    for name, start in _NOT_READ.items():
        if re.match(start, data[:_SAMPLE_BYTES]):
            raise ValueError(f"it is {name}; save it as {_FORMATS}")
    era = chardet.EncodingEra.MODERN_WEB
    encoding = (
        options.encoding
        or chardet.detect(data, max_bytes=len(data) + 1, encoding_era=era)["encoding"]
    )
    if encoding is None:
        raise ValueError(f"it is not {_FORMATS} (if it is text, pass --encoding)")
    if not options.encoding and not encoding.lower().startswith(("ascii", "utf")):
        note(f"encoding: {encoding} (pass --encoding if names look wrong)")
    return grid_of(split(data.decode(encoding).removeprefix("\ufeff"), options.separator))


_READERS: dict[bytes, Callable[[bytes, Namespace], Grid | Sparse]] = {
    b"PK\x03\x04": _zipped,  # xlsx, ods, and SciPy's npz
    b"\xd0\xcf\x11\xe0\xa1\xb1": _workbook,  # xls
    b"PAR1\x15": _parquet,
    b"\x93NUMPY": lambda data, _: _numbers(np.load(BytesIO(data), allow_pickle=False)),
    b"%%MatrixMarket": _matrix_market,
    b"\x1f\x8b": lambda data, options: _read(gzip.decompress(data), options),
    b"": _text,
}


def _read(data: bytes, options: Namespace) -> Grid | Sparse:
    reader = next(reader for start, reader in _READERS.items() if data.startswith(start))
    return reader(data, options)


def read_file(options: Namespace) -> Grid | Sparse:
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
