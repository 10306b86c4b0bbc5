"""Numbers that measure nothing: IDs, dates, and the codes of known classes.

As features they would decide the result. What is plainly one is left out; what may be one is
refused until the user says.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from fuzzyext._model.types import Floats
from fuzzyext.cli._reading.grid import SAMPLE_COLUMNS, Column

_SHORTEST_COUNT = 5  # fewer values may run 1, 2, 3 by chance
_MOST_CLASSES = 30
_MANY_ROWS = 30
_IDS, _CODES = "IDs", "the codes of known classes"
_DATES = "dates, as a spreadsheet numbers its days"
_DAYS = 36526, 49310  # of the years 2000 to 2034
_AXES = ("x", "y", "z")

_ID_HEADER = re.compile(r"(?i:(^|[\W_])id$|^id[\W_]|^unnamed: 0$|^names?$)|[a-z]I[dD]$")
# These head counts and measurements too, so their values must all differ.
_SERIAL_HEADER = re.compile(
    r"(?i)^[#№]|^(row|obs|observation|case|sample|subject|patient|item|object|key)s?$"
    r"|(^|[\W_])(no|nr|n[°º]|num|number|n[uú]m[eé]ro|index|idx|c[oó]digo|code|zip|номер|код)\.?$"
    r"|(nummer|编号|編號|序号|代码|番号|번호)$"
)
_CLASS_HEADER = re.compile(
    r"(?i)(^|[\W_])(class|label|target|cluster)(es|s)?([\W_](no|num|code|index))?$"
)
# These head ordinary categories too, which Gower's distance is there to use.
_CATEGORY_HEADER = re.compile(
    r"(?i)(^|[\W_])(group|category|type|kind|species|variety|cultivar|outcome|diagnosis"
    r"|classe|clase|klasse|gruppe|groupe|grupo|класс|группа)$|(类别|類別|分类|标签|クラス)$"
)


def _serials(column: Column) -> Floats | None:
    if len(set(column.top.tolist())) < len(column.top):
        return None
    values = column.whole_numbers
    return values if values is not None and values.min() >= 0 and column.is_distinct else None


def is_id(column: Column, *, leftmost: bool) -> bool:
    if _ID_HEADER.search(column.header):
        return True
    if (values := _serials(column)) is None:
        return False
    if _SERIAL_HEADER.search(column.header) or any(re.match(r"0\d", c) for c in column.sample):
        return True
    counts = len(values) >= _SHORTEST_COUNT and bool((np.diff(values) == 1).all())
    return counts and (leftmost or values[0] <= 1) and column.header.lower() not in _AXES


def is_label(column: Column, *, mixed: bool) -> bool:
    header = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.header)  # ClassLabel is two words
    named = _CLASS_HEADER.search(header) or (not mixed and _CATEGORY_HEADER.search(header))
    return bool(named) and (column.is_text or column.whole_numbers is not None)


def _may_be_id(column: Column, others: list[Column], *, for_names: bool) -> bool:
    """`for_names`: it stands where names would, in a table that has none."""
    values = _serials(column)
    if values is None or len(values) < 3 or column.header.lower() in _AXES:
        return False
    n = len(values)
    if n >= 2 * _SHORTEST_COUNT and np.ptp(values) < 1.5 * n:
        return True  # measurements so close together would repeat
    if not for_names or np.gcd.reduce(values.astype(np.int64)) > 1:
        return False
    whole = [other.whole_numbers for other in others if other.whole_numbers is not None]
    digits = {len(f"{value:.0f}") for value in (values.min(), values.max())}
    long = len(digits) == 1 and min(digits) > 2 and all(w.max() < values.min() for w in whole)
    rising = (np.diff(values) > 0).all() and n >= _SHORTEST_COUNT * (2 if whole else 1)
    return long or bool(rising)


def _codes(column: Column) -> Floats | None:
    """Its values, if they are a few that count up from 0 or 1, or are two in many rows."""
    if (values := column.whole_numbers) is None:
        return None
    codes = np.unique(values)
    counts_up = abs(codes[0]) <= 1 and np.ptp(codes) == len(codes) - 1
    is_pair = len(codes) == 2 and (len(values) >= _MANY_ROWS or codes.tolist() == [-1, 1])
    few = 2 <= len(codes) <= min(_MOST_CLASSES, len(values) // 2)
    return codes if few and (counts_up or is_pair) else None


def _is_grouped(column: Column) -> bool:
    """Whether many rows stand in one run for each code."""
    values, codes = column.whole_numbers, _codes(column)
    if values is None or codes is None or len(values) < _MANY_ROWS:
        return False
    runs = np.diff(np.flatnonzero(np.diff(values, prepend=np.inf, append=np.inf)))
    return len(runs) == len(codes) and runs.min() >= _SHORTEST_COUNT


def _may_be_label(column: Column, others: list[Column]) -> bool:
    """Whether it holds codes, and the other features hold something else."""
    if (codes := _codes(column)) is None:
        return False
    n = len(column.cells)
    if n < _MANY_ROWS:  # then small measurements repeat by chance, so more is asked
        is_whole = any(other.whole_numbers is not None for other in others)
        if len(others) < 2 or (is_whole and n < 3 * len(codes)):
            return False
    tops = Counter(found[-1] for found in map(_codes, others) if found is not None)
    if 2 * tops.total() < len(others):
        return True
    top, count = tops.most_common(1)[0]  # a scale that most share, as pixels or answers do
    return n >= _MANY_ROWS and top != codes[-1] and 2 * count > len(others) >= _SHORTEST_COUNT


def _may_be_dates(column: Column) -> bool:
    if (days := column.whole_numbers) is None or len(days) < _SHORTEST_COUNT:
        return False
    return _DAYS[0] <= days.min() < days.max() < _DAYS[1] and bool((days % 10).any())


def _doubts(features: list[Column], *, named: bool, mixed: bool) -> Iterator[tuple[Column, str]]:
    ends = features[:SAMPLE_COLUMNS], features[::-1][:SAMPLE_COLUMNS]
    for column, *others in ends:  # where IDs and labels nearly always stand
        if _may_be_id(column, others, for_names=not named and column is features[0]):
            yield column, _IDS
        if not mixed and _may_be_label(column, others):
            yield column, _CODES
    for column in features if len(features) <= SAMPLE_COLUMNS else ():
        if not mixed and _is_grouped(column):
            yield column, _CODES
        if _may_be_dates(column):
            yield column, _DATES


def refuse_possible_keys(features: list[Column], *, named: bool, mixed: bool) -> None:
    """`named`: the objects have names. `mixed`: categories are welcome as features."""
    headers = {column.header.lower() for column in features}
    if len(features) < 2 or headers <= set(_AXES):
        return
    for column, doubt in _doubts(features, named=named, mixed=mixed):
        option = "--names" if doubt == _IDS and not named else "--exclude"
        places = [feature.place + 1 for feature in features]
        gapless = places[-1] - places[0] == len(places) - 1
        every = f"{places[0]}:{places[-1]}" if gapless else ",".join(map(str, places))
        raise ValueError(
            f"{column} may hold {doubt}: pass {option} {column.place + 1} if it does, "
            f"or --columns {every} if it is a feature"
        )
