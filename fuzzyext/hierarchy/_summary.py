"""The table of levels, as text for a terminal and as HTML for a notebook."""

from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy._joins import Joins
from fuzzyext.hierarchy._labels import members

FEW_OBJECTS = 30  # up to here a table has every level, with members
_FIRST_LEVELS = 10
_LARGEST_SIZES = 8


def printable(name: object) -> str:
    """A name on one line, with control characters spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name))


def counted(count: int, noun: str) -> str:
    plural = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural}"


def level_text(level: float) -> str:
    """The shortest text that reads back as this very level."""
    return repr(float(level)).removesuffix(".0")


def _members_text(labels: Integers, names: NDArray[Any]) -> str:
    return " ".join("{" + ", ".join(map(printable, c)) + "}" for c in members(labels, names))


def _sizes_text(labels: Integers) -> str:
    sizes = np.sort(np.bincount(labels))[::-1]
    return " ".join(map(str, sizes[:_LARGEST_SIZES])) + " ..." * (len(sizes) > _LARGEST_SIZES)


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]

        def line(row: list[str]) -> str:
            mark, *cells = (
                cell.rjust(width) if heading in ("classes", "class", "size") else cell.ljust(width)
                for cell, width, heading in zip(row, widths, self.rows[0], strict=True)
            )
            return f"{mark} {'  '.join(cells)}".rstrip()

        return "\n".join([self.title, *map(line, self.rows)])

    def html(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            opening = f'<{tag} style="text-align: left">'
            return "<tr>" + "".join(f"{opening}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows[1:])
        return (  # the classes keep MathJax away from names such as $x$
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{self.title}</caption>'
            f"<thead>{line('th', self.rows[0])}</thead><tbody>{body}</tbody></table>"
        )


def summarize(joins: Joins, names: NDArray[Any], distances: Floats | None, suggested: int) -> Table:
    """Every level of a small hierarchy; the coarsest, the suggested and the last of a large one."""
    count, few = len(joins.levels), joins.n <= FEW_OBJECTS
    first = count if count <= FEW_OBJECTS else _FIRST_LEVELS
    header = ["", "alpha", "classes"] + ["distance"] * (distances is not None)
    rows, previous = [[*header, "members" if few else "largest sizes"]], -1
    for level in sorted({*range(first), suggested, count - 1}):
        if level > previous + 1:
            rows.append(["", "..."] + [""] * (len(header) - 1))
        labels, previous = joins.labels(level), level
        row = [
            "*" * (level == suggested),
            level_text(joins.levels[level]),
            str(joins.counts[level]),
        ]
        if distances is not None:
            row.append(level_text(distances[level]))
        rows.append([*row, _members_text(labels, names) if few else _sizes_text(labels)])
    title = f"Hierarchy of {counted(joins.n, 'object')} at {counted(count, 'level')} (* suggested)"
    return Table(title, rows)
