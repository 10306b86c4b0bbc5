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


def _trimmed(grid: pl.DataFrame) -> pl.DataFrame:
    text = pl.all().str.strip_chars()
    return grid.select(pl.when(text != "").then(text))


def grid_of(rows: list[list[str]]) -> pl.DataFrame:
    columns = enumerate(zip_longest(*rows))
    return _trimmed(pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in columns]))


def _single_blanks(text: str) -> str:
    """Aligned columns with one space between cells. Quoted names keep theirs."""
    if not pl.Series([text]).str.contains(r"\t|  |\n | \n|^ | $")[0]:
        return text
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


def _without_comments(lines: list[str], separator: str) -> list[str]:
    """Empties the leading comments, but for a header written as the last of them."""
    count = next((i for i, line in enumerate(lines) if not re.match(r"#(\s|#*$)", line)), 0)
    if not count:
        return lines
    last = lines[count - 1].lstrip("# ")
    cells, below = _sample([last, lines[count]], separator)
    is_header = len(cells) == len(below) and any(map(is_number, below)) > any(map(is_number, cells))
    return [""] * (count - 1) + [last if is_header else ""] + lines[count:]


def _with_corner(lines: list[str], separator: str) -> list[str]:
    """Fills out a header that, as R writes it, has no cell over the names."""
    rows = _sample(lines, separator)
    widths = {
        at: max(i + 1 for i, cell in enumerate(row) if cell)
        for at, row in enumerate(rows)
        if any(row) and not lines[at].startswith("```")
    }
    for at, width in widths.items():
        below = [other for place, other in widths.items() if place > at]
        triangle = below == list(range(2, len(below) + 2))
        # Among commas, a bare header that is one short more likely means decimal commas.
        is_text = lines[at][0] == '"' or not (separator == "," or any(map(is_number, rows[at])))
        # A header with as many cells as the rows has an empty one at its end instead.
        is_short = set(below) == {width + 1} and len(rows[at]) < len(rows[max(widths)])
        if is_text and (is_short or (triangle and len(below) == width)):
            return [*lines[:at], f'""{separator}{lines[at]}', *lines[at + 1 :]]
    return lines


def split(text: str, separator: str | None) -> pl.DataFrame:
    """One row of text cells for each row of the file, empty ones too."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = text.split("\n", _SAMPLE_LINES)
    rest = head.pop() if len(head) > _SAMPLE_LINES else ""
    if declared := re.fullmatch(r"sep=(.)", head[0]):  # Excel's own hint
        head[0], separator = "", separator or declared[1]
    separator = separator or max(_SEPARATORS, key=lambda mark: _fitness(head, mark))
    head = _with_corner(_without_comments(head, separator), separator)
    width = max(map(len, _sample(head, separator)))
    text = "\n".join([separator.join(map(str, range(width))), *head, rest])
    if separator == " ":
        text = _single_blanks(text)
    # Polars is fast, but takes no blank before a quote, no stray quote and no long row.
    if '"' not in text or f'{separator} "' not in text:
        with suppress(pl.exceptions.PolarsError):
            grid = pl.read_csv(text.encode(), separator=separator, infer_schema=False)
            padded = any(mark in text for mark in ' \t\xa0"' if mark != separator)
            return _trimmed(grid) if padded else grid
    text = re.sub(f'" +(?=[{re.escape(separator)}\n])', '"', text.partition("\n")[2])
    return grid_of(_rows(text, separator, strict=True))
