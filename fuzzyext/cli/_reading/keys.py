"""Numbers that measure nothing: IDs, and the codes of known classes.

As features they would decide the result. What is plainly one is left out; what may be one is
refused until the user says.
"""

import re

import numpy as np

from fuzzyext._model.types import Floats
from fuzzyext.cli._reading.grid import SAMPLE_COLUMNS, Column

_SHORTEST_COUNT = 5  # fewer values may run 1, 2, 3 by chance
_MOST_CLASSES = 30
_LEAST_CLASS = 3  # on average
_AXES = ("x", "y", "z")

_ID_HEADER = re.compile(r"(?i:(^|[\W_])id$|^id[\W_]|^unnamed: 0$|^names?$)|[a-z]I[dD]$")
# These head counts and measurements too, so their values must all differ.
_SERIAL_HEADER = re.compile(
    r"(?i)^[#№]|^(row|obs|observation|case|sample|subject|patient|item|object|key)s?$"
    r"|(^|[\W_])(no|nr|n[°º]|num|number|n[uú]m[eé]ro|index|idx|c[oó]digo|code|zip|номер|код)\.?$"
    r"|(nummer|编号|編號|序号|代码|番号|번호)$"
)
_CLASS_HEADER = re.compile(r"(?i)(^|[\W_])(class|label|target|cluster)(es|s)?$")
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
    header = column.header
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


def _is_coded(column: Column) -> bool:
    """Whether it has two whole values, or a few that count up from 0 or 1."""
    if (values := column.whole_numbers) is None:
        return False
    codes = np.unique(values)
    few = 2 <= len(codes) <= min(_MOST_CLASSES, len(values) // _LEAST_CLASS)
    return few and (len(codes) == 2 or (abs(codes[0]) <= 1 and np.ptp(codes) == len(codes) - 1))


def _may_be_label(column: Column, others: list[Column]) -> bool:
    if not _is_coded(column) or (len(others) == 1 and column.header.lower() in _AXES):
        return False
    assert column.whole_numbers is not None
    runs = np.count_nonzero(np.diff(column.whole_numbers)) + 1
    grouped = runs == column.cells.n_unique() and len(column.cells) >= _MOST_CLASSES
    return grouped or 2 * sum(map(_is_coded, others)) < len(others)  # else codes are the data


def refuse_possible_keys(features: list[Column], *, named: bool, mixed: bool) -> None:
    """IDs and labels stand first or last, so only those two features are suspected."""
    if len(features) < 2:
        return
    for column, *others in features[:SAMPLE_COLUMNS], features[::-1][:SAMPLE_COLUMNS]:
        place = column.place + 1
        if _may_be_id(column, others, for_names=not named and column is features[0]):
            doubt, remedy = "IDs", f"--exclude {place}" if named else f"--names {place}"
        elif not mixed and _may_be_label(column, others):
            doubt, remedy = "the codes of known classes", f"--exclude {place}"
        else:
            continue
        places = [feature.place + 1 for feature in features]
        gapless = places[-1] - places[0] == len(places) - 1
        every = f"{places[0]}:{places[-1]}" if gapless else ",".join(map(str, places))
        raise ValueError(
            f"{column} may hold {doubt}: pass {remedy} if it does, "
            f"or --columns {every} if it is a feature"
        )
