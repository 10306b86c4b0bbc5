"""Text split into cells."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from itertools import zip_longest

import polars as pl

from fuzzyext.cli._numerals import is_number

_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 40
_SAMPLE_CELLS = 50


def grid_of(rows: list[list[str]]) -> pl.DataFrame:
    columns = zip_longest(*rows)
    return pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in enumerate(columns)])


def _single_blanks(text: str) -> str:
    """Aligned columns with one space between cells. Quoted names keep theirs."""
    trimmed = pl.Series([text]).str.replace_all(r"(?m)^[ \t]+|[ \t]+$", "")
    return trimmed.str.replace_all(r'("[^"\n]*")?[ \t]+', "$1 ")[0]


def _rows(text: str, separator: str, *, strict: bool = False) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(
            csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
        )
    except csv.Error as error:
        raise ValueError(f"row {len(rows) + 1} has a stray quotation mark ({error})") from None
    return rows


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    """The cells of each line."""
    tidy = _single_blanks if separator == " " else str
    return [next(iter(_rows(tidy(line), separator)), []) for line in lines]


def _fitness(lines: list[str], separator: str) -> tuple[bool, float, float]:
    """Whether all rows have the same width above 1; the share of numbers; that of equal rows."""
    rows = [row for row in _sample(lines, separator) if any(row)] or [[""]]
    width, equal = Counter(map(len, rows)).most_common(1)[0]
    cells = [cell.strip() for row in rows[len(rows) // 2 :] for cell in row[:_SAMPLE_CELLS] if cell]
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    return width > 1 and equal == len(rows) and numbers > 0, numbers, equal / len(rows)


def _tidy_head(lines: list[str], separator: str) -> list[str]:
    """Empties comments, but for a header written as one, and fills out a header that is one short."""
    comments = next((i for i, line in enumerate(lines) if not re.match(r"#(\s|$)|#*$", line)), 0)
    bare = [line.lstrip("# ") for line in lines[:comments]] + lines[comments:]
    rows = _sample(bare, separator)
    width = max(map(len, rows[comments:]), default=0)
    for i in range(comments):
        if i < comments - 1 or len(rows[i]) != width or any(map(is_number, rows[i])):
            bare[i], rows[i] = "", []
    # R writes no header over its row names.
    widths = [(i, len(row)) for i, row in enumerate(rows) if row]
    full = next((at for at, (_, cells) in enumerate(widths) if cells == width), 0)
    if full and widths[full - 1][1] == width - 1 and {w for _, w in widths[full:]} == {width}:
        header = widths[full - 1][0]
        if not any(map(is_number, rows[header])) or bare[header].startswith('"'):
            bare[header] = f'""{separator}{bare[header]}'
    return bare


def split(text: str, separator: str | None) -> pl.DataFrame:
    """One row of text cells for each row of the file, empty ones too."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    *head, rest = (text + "\n").split("\n", _SAMPLE_LINES)
    if declared := re.fullmatch(r"sep=(.)", head[0]):  # Excel's own hint
        head[0], separator = "", separator or declared[1]
    separator = separator or max(_SEPARATORS, key=lambda mark: _fitness(head, mark))
    head = _tidy_head(head, separator)
    width = max(map(len, _sample(head, separator)))
    text = "\n".join([separator.join(map(str, range(width))), *head, rest])
    if separator == " ":
        text = _single_blanks(text)
    # Polars is fast, but takes no blank before a quote, no stray quote and no long row.
    if '"' not in text or f'{separator} "' not in text:
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(text.encode(), separator=separator, infer_schema=False)
    return grid_of(_rows(text.partition("\n")[2], separator, strict=True))
