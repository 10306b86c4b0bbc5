"""What reading ends in."""

from typing import Any, Literal, NamedTuple

import polars as pl

from fuzzyext._model.types import Floats

Kind = Literal["observations", "distances", "relation"]


class Table(NamedTuple):
    """Names are text. Where the file gives none, they are numbers from 1."""

    values: Any  # an array; a frame if some features are text; a sparse matrix for sparse input
    names: pl.Series  # its own name is the header of the names
    features: pl.Series
    kind: Kind = "observations"
    weights: Floats | None = None


def numbered(n: int) -> pl.Series:
    return pl.int_range(1, n + 1, eager=True).alias("object")
