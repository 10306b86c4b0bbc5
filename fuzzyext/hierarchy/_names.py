"""Names in a saved file. A value that JSON has no type for is written as {kind: text}."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext.hierarchy._archive import Archive, json_array, require

# For each kind, the types that it stands for, and what reads their text. The first match counts.
_KINDS: dict[str, tuple[Any, Callable[[str], object]]] = {
    "datetime": (datetime, datetime.fromisoformat),
    "date": (date, date.fromisoformat),
    "time": (time, time.fromisoformat),
    "datetime64": (np.datetime64, np.datetime64),
    "decimal": (Decimal, Decimal),
    "fraction": (Fraction, Fraction),
    "longdouble": (np.longdouble, np.longdouble),
    "complex": (complex, complex),
}


def _as_built_in(name: np.generic) -> object:
    """A NumPy scalar as Python's own, where that is the same value."""
    value = name.item()
    if isinstance(name, np.longdouble) and not abs(name - float(name)) > 0:
        return float(name)
    return value if name.dtype.kind in "biufc" or isinstance(value, date) else name


def _to_json(name: object) -> object:
    if isinstance(name, np.generic):
        with np.errstate(invalid="ignore"):  # from an infinite long double
            name = _as_built_in(name)
    if name is None or isinstance(name, str | int | float):
        return name
    if isinstance(name, tuple):
        return list(map(_to_json, name))
    for kind, (types, read) in _KINDS.items():
        if isinstance(name, types):
            text = name.isoformat() if isinstance(name, date | time) else str(name)
            try:
                read(text)
            except ValueError:  # such as pandas' missing time, or its years past 9999
                break
            return {kind: text}
    return str(name)


def _from_json(name: object) -> object:
    if isinstance(name, list):
        return tuple(map(_from_json, name))
    if isinstance(name, dict):
        ((kind, text),) = name.items()
        return _KINDS[kind][1](text)
    return name


def names_array(names: NDArray[Any] | None) -> NDArray[np.uint8]:
    return json_array(None if names is None else list(map(_to_json, names.tolist())))


def read_names(archive: Archive, key: str, count: int) -> NDArray[Any] | None:
    """What `names_array` was given."""
    names = archive.json(key)
    if names is None:
        return None
    require(
        isinstance(names, list) and len(names) == count, "there is not one name for each object"
    )
    return np.fromiter(map(_from_json, names), object, count)
