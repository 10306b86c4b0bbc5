"""The error for bad input, which keeps what it points at as data.

The library counts rows from 0 and speaks of its own arguments. The command knows objects by name
and has options instead, so it words the same error anew from its parts.
"""

from typing import NamedTuple


class Place(NamedTuple):
    """A row or a cell of the input, counted from 0."""

    text: str
    row: int
    column: int | None = None

    def __str__(self) -> str:
        return self.text


class Argument(NamedTuple):
    """An argument of the call, such as `X`, or one with a value, such as `metric='cosine'`."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class OtherReading(NamedTuple):
    """Advice to pass the same numbers as "observations", "distances" or a "relation"."""

    text: str
    kind: str

    def __str__(self) -> str:
        return self.text


Part = str | Place | Argument | OtherReading


class InputError(ValueError):
    """Its message is its parts, one after another."""

    def __init__(self, *parts: Part) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts

    @property
    def places(self) -> list[Place]:
        return [part for part in self.parts if isinstance(part, Place)]

    @property
    def row(self) -> int | None:
        """Of the first place that the message names."""
        return next((place.row for place in self.places), None)

    @property
    def column(self) -> int | None:
        return next((place.column for place in self.places), None)
