"""The kinds of row besides a plain array. The core's `rows` package reads their fields.

Like an array, each kind has a `shape` and a length, and indexing gives some of its rows.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Floats, Indices, Integers, Reals, Selection


@dataclass(frozen=True, eq=False)
class UnitRows:
    """float32 or float16 rows as the user stores them, which are read at unit length."""

    values: Reals
    scalings: Floats  # for each row its origin, mean, largest value and length; see `dense`

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, chosen: Selection) -> Self:
        return replace(self, values=self.values[chosen], scalings=self.scalings[chosen])

    def stack(self, *others: Self) -> Self:
        return replace(
            self,
            values=np.concatenate([part.values for part in (self, *others)]),
            scalings=np.concatenate([part.scalings for part in (self, *others)]),
        )

    def dense(self) -> Floats:
        origin, mean, largest, length = self.scalings.T[:, :, None]
        return (self.values - origin - mean) / largest / length


@dataclass(frozen=True, eq=False)
class BitRows:
    """Rows whose every value is `off` or `on`."""

    words: NDArray[np.uint64]  # bit k % 8 of a row's byte k // 8 says whether feature k is on
    width: int
    off: float
    on: float

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.words), self.width

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, chosen: Selection) -> Self:
        return replace(self, words=self.words[chosen])

    def stack(self, *others: Self) -> Self:
        return replace(self, words=np.concatenate([part.words for part in (self, *others)]))

    def dense(self) -> Floats:
        bits = np.unpackbits(self.words.view(np.uint8), 1, self.width, "little")
        return np.where(bits, self.on, self.off)


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row i is the entries from starts[i] up to starts[i + 1]. It is never made dense."""

    starts: Integers
    features: Indices  # by entry; they ascend within a row
    values: Floats  # by entry; none is 0
    width: int

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), self.width

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, chosen: Selection) -> Self:
        firsts = self.starts[:-1][chosen]
        lengths = self.starts[1:][chosen] - firsts
        starts = _starts_of(lengths)
        entries = np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])
        return type(self)(starts, self.features[entries], self.values[entries], self.width)

    def stack(self, *others: Self) -> Self:
        parts = (self, *others)
        return type(self)(
            _starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.values for part in parts]),
            self.width,
        )

    def row(self, i: int) -> tuple[Indices, Floats]:
        entries = slice(self.starts[i], self.starts[i + 1])
        return self.features[entries], self.values[entries]

    def sums(self, terms: Floats) -> Floats:
        """Each row's sum of a term for each entry, taken in order."""
        owners = np.repeat(np.arange(len(self)), np.diff(self.starts))
        return np.bincount(owners, terms, len(self)).astype(np.float64, copy=False)

    def with_values(self, values: Floats) -> Self:
        """The same entries with other values, less those that have become 0."""
        if values.all():
            return replace(self, values=values)
        kept = np.flatnonzero(values)
        starts = kept.searchsorted(self.starts).astype(np.int64, copy=False)
        return type(self)(starts, self.features[kept], values[kept], self.width)


def _starts_of(lengths: Integers) -> Integers:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


Rows = Reals | UnitRows | BitRows | SparseRows
