"""Text split into cells."""

import csv
import re
from contextlib import suppress
from io import StringIO

import polars as pl

from fuzzyext.cli._reading.grid import frame_of, trimmed
from fuzzyext.cli._reading.numerals import is_number

_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 500  # of a line; finding the separator is slow, and the rest adds nothing
_QUOTED = r'"(?:[^"]|"")*"'


def _without_padding(text: str, separator: str) -> str:
    """One blank between aligned columns, and none around quoted cells, which keep their own."""
    whole = pl.Series([text])  # Polars' patterns are many times quicker than Python's
    if separator == " " and whole.str.contains(r"(?m)\t|  |^ | $")[0]:
        whole = whole.str.replace_all(r'(?m)("[^"\n]*")?(?:[ \t]+|$)', "$1 ")
        return whole.str.replace_all(r"(?m)^ +| +$", "")[0]
    if separator != " " and '"' in text and " " in text:
        start = rf"(^|\x{{{ord(separator):x}}})"
        return whole.str.replace_all(rf"(?m){start} *({_QUOTED}) *", "$1$2")[0]
    return text


def _rows(text: str, separator: str, *, strict: bool = False) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(StringIO(text), delimiter=separator, strict=strict))
    except csv.Error as error:
        raise ValueError(f"row {len(rows) + 1} has a stray quotation mark ({error})") from None
    return rows


def _cells(line: str, separator: str) -> list[str]:
    rows = _rows(_without_padding(line, separator), separator)
    return [cell.strip() for row in rows for cell in row]


def _find_separator(lines: list[str]) -> str:
    lines = [line[:_SAMPLE_CHARACTERS] for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(is_number(line.strip()) for line in lines[1:]):
        return ";"  # one column, whose commas are decimal
    sample = "\n".join(lines[len(lines) // 4 :])  # below any title
    marks = [mark for mark in _SEPARATORS if mark in sample]
    # Blanks and commas also stand inside names, but there they seldom set a number apart.
    pieces = {mark: re.split(f"[{mark}\n]", sample) for mark in marks}
    marks = [m for m in marks if any(is_number(cell.strip(' \t"')) for cell in pieces[m])] or marks
    if len(marks) > 1:
        from clevercsv import Detector  # slow to import, and most files leave no choice

        dialect = Detector().detect(sample, delimiters=marks)
        if dialect is None or not dialect.delimiter:
            raise ValueError(
                f"any of {', '.join(map(repr, marks))} may part its cells: pass --separator"
            )
        return dialect.delimiter
    return marks[0] if marks else ","


def _without_comments(lines: list[str], separator: str) -> list[str]:
    """Empties ruled lines and leading comments, but for a header written as the last of those."""
    lines = ["" if re.fullmatch(r"[-=+|: ]*(---|===)[-=+|: ]*", line) else line for line in lines]
    count = next(
        (i for i, line in enumerate(lines) if not re.match(r"(#|%|//)(\s|[#%/]*$)", line)), 0
    )
    if not count:
        return lines
    last = lines[count - 1].lstrip("#%/ ")
    cells, below = _cells(last, separator), _cells(lines[count], separator)
    is_header = len(cells) == len(below) and any(map(is_number, below)) > any(map(is_number, cells))
    return [""] * (count - 1) + [last if is_header else ""] + lines[count:]


def _with_corner(lines: list[str], rows: list[list[str]], separator: str) -> list[str]:
    """Fills out a header that, as R writes it, has no cell over the names."""
    filled = [at for at, row in enumerate(rows) if any(row) and not lines[at].startswith("```")]
    for place, at in enumerate(filled):
        below = [rows[other] for other in filled[place + 1 :]]
        is_short = {len(row) for row in below} == {len(rows[at]) + 1} and any(r[-1] for r in below)
        # Among commas, a bare header that is one short more likely means decimal commas.
        is_text = lines[at][0] == '"' or not (separator == "," or any(map(is_number, rows[at])))
        if is_short and is_text:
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
    separator = separator or _find_separator(head)
    head = _without_comments(head, separator)
    rows = [_cells(line, separator) for line in head]
    ruler = separator.join(map(str, range(max(1, *map(len, rows)))))  # gives Polars the width
    text = "\n".join([ruler, *_with_corner(head, rows, separator), rest])
    text = _without_padding(text, separator)
    with suppress(pl.exceptions.PolarsError):
        cells = pl.read_csv(text.encode(), separator=separator, infer_schema=False)
        padded = any(mark in text for mark in ' \t\xa0"' if mark != separator)
        return trimmed(cells) if padded else cells
    # Polars is quick, but takes no row longer than the first, and no quotation mark in 5" disk.
    return trimmed(frame_of(_rows(text.partition("\n")[2], separator, strict=True), pl.String))
