"""What the command says on standard error."""

import sys
from collections.abc import Sequence
from typing import Any, get_args

from fuzzyext._input.errors import Argument, InputError, OtherReading, Part, Place
from fuzzyext.hierarchy._summary import printable
from fuzzyext.trees.building import LinkageMethod

_MOST_LISTED = 15
_DATA_ARGUMENTS = ("X", "R", "y")
# The other options are named as the arguments are.
_OPTIONS = {"n_clusters": "clusters", "n_jobs": "jobs", "sample_weight": "weights"}


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def listed(items: Sequence[object]) -> str:
    shown = ", ".join(map(str, items[:_MOST_LISTED]))
    return shown if len(items) <= _MOST_LISTED else f"{shown}, ... ({len(items):,} in all)"


def reworded(error: InputError, names: Any, features: Any) -> ValueError:
    """The library's error in terms of the user's objects and columns, and the command's options."""

    def words(part: Part) -> str:
        if isinstance(part, Place):
            column = "" if part.column is None else f", column {features[part.column]!r}"
            return f"object {names[part.row]!r}{column}"
        if isinstance(part, Argument):
            if part.name in _DATA_ARGUMENTS:
                return "the table"
            name = _OPTIONS.get(part.name, part.name).replace("_", "-")
            if name == "method" and part.value in get_args(LinkageMethod):
                name = "linkage"
            return f"--{name}" if part.value is None else f"--{name} {part.value}"
        return f"pass --as {part.kind}" if isinstance(part, OtherReading) else part

    return ValueError("".join(map(words, error.parts)))


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__
