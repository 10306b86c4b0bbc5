"""Numbers as people write them: with either decimal mark, and with thousands set apart."""

import re
from collections.abc import Iterable

import polars as pl

MISSING = frozenset({"na", "n/a", "#n/a", "nan", "<na>", "null", "none", "--", *"-–—?.…"})
NOISE = 1e-5  # what float32 arithmetic leaves where 0 or 1 is meant
_TRUTHS = {"false": "0", "true": "1"}
_OTHER_MARK = {".": ",", ",": "."}


def _grouped(mark: str) -> str:
    """The pattern of 1,234.5 or 1 234.5."""
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER_MARK[mark]} '’\xa0\u202f]\d{{3}})+(?:[{mark}]\d*)?"


_NUMBER = {
    mark: re.compile(rf"[+-]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][+-]?\d+)?|{_grouped(mark)}")
    for mark in _OTHER_MARK
}
_ORNAMENTS = "$€£¥₽%°()<>~≈*−–+- \xa0"


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_amount(cell: str) -> bool:
    """Whether a cell is meant as a number, even if it is none, such as 12% or (5)."""
    return is_number(cell.strip(_ORNAMENTS))


def is_truth(cell: str) -> bool:
    return cell.lower() in _TRUTHS


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_matrix_diagonal(cells: Iterable[object]) -> bool:
    """Whether the cells are all 0, as for distances, all 1, as in a relation, or all left out."""
    written = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if written.drop_nulls().str.to_lowercase().is_in(MISSING).all():
        return True
    values = written.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
    return any((abs(values - value) <= NOISE).all() for value in (0, 1))


def _may_part_thousands(cell: str, column: list[str]) -> bool:
    """For a cell that reads either way. A point is decimal unless its column speaks against it."""
    if "," in cell or "." not in cell:
        return "," in cell
    bare = [other for other in column if other.isdecimal()]
    return any(len(other) == 3 or cell.endswith("0") for other in bare)  # 1.200 beside 980


def decimal_mark(columns: list[list[str]]) -> str:
    """The mark that most of the telling cells have. 1,234 tells nothing: it reads either way."""
    votes, doubtful = {".": 0, ",": 0}, None
    for column in columns:
        for cell in column:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif (
                marks
                and not (doubtful or any(votes.values()))
                and _may_part_thousands(cell, column)
            ):
                doubtful = cell
    if doubtful and not any(votes.values()):
        mark = "comma" if "," in doubtful else "point"
        raise ValueError(
            f"{doubtful!r} may have a decimal {mark} or a {mark} between thousands: "
            "pass --decimal-mark , or --decimal-mark ."
        )
    return max(votes, key=votes.__getitem__)


def to_numbers(column: pl.Series, mark: str) -> pl.Series:
    """Float64 values, with null for each cell that is no number."""
    if column.dtype != pl.String or mark == ".":
        numbers = column.cast(pl.Float64, strict=False)
        if numbers.null_count() == column.null_count():
            return numbers
    text = column.str.to_lowercase().replace(_TRUTHS).str.replace("−", "-", literal=True)
    grouped = text.str.contains(f"^{_grouped(mark)}$")
    if text.str.contains(rf"^[+-]?\d{{1,3}}[{mark}]\d{{3}}$").any():
        grouped &= text.str.contains(mark, literal=True)  # among 1.235 and 1.233, 1,234 is a slip
    if grouped.any():
        text = text.str.replace_all(rf"[^\d{mark}+-]", "").zip_with(grouped.fill_null(False), text)
    if mark == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False)
