"""Checks of scalar arguments."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeVar, cast

from fuzzyext._input.errors import Argument, InputError

Name = TypeVar("Name", bound=str)


def choice(name: str, value: object, choices: Collection[Name]) -> Name:
    """The one of `choices` that `value` spells, in any letter case."""
    if isinstance(value, str):
        spelled = value.lower()
        if spelled in choices:
            return cast("Name", spelled)
    listed = ", ".join(map(repr, choices))
    raise InputError(Argument(name), f" must be one of {listed}; got {value!r}")


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    if isinstance(value, (int, Integral)) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    bounds = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise InputError(Argument(name), f" must be a whole number {bounds}; got {value!r}")


def checked_distance(distance: object) -> float:
    if not isinstance(distance, Real) or not float(distance) >= 0:
        raise InputError(Argument("distance"), f" must be a number from 0 up; got {distance!r}")
    return float(distance)
