"""What sets each class apart, as values and as a table."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import is_sparse
from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy._summary import Table, counted, printable
from fuzzyext.partitioning._model import Model

_MOST_TRAITS = 3
_LEAST_CONTRAST = 0.5  # standard deviations: a medium effect, by Cohen's convention
_MOST_CATEGORIES = 100  # a column with more holds names, not kinds
_CELLS = 1 << 18  # that are summed at a time
_MOST_SHOWN = 60


class Trait(NamedTuple):
    feature: Any  # a column's name or number, or for a category "column=value"
    contrast: float  # the class's mean less that of the rest, in the column's standard deviations


class ClassSummary(NamedTuple):
    label: int
    size: float  # with weights, their sum
    representative: Any  # its name
    strength: float  # the members' mean
    features: list[Trait]  # the strongest first


class Summary(tuple[ClassSummary, ...]):
    """A `ClassSummary` for each class. It prints as a table, and `pandas.DataFrame` takes it."""

    title = ""

    def _table(self) -> Table:
        rows = [["", "class", "size", "strength", "representative", "set apart by"]]
        largest = sorted(self, key=lambda each: -each.size)[:_MOST_SHOWN]
        for each in sorted(largest, key=lambda each: each.label):
            traits = (f"{_feature_text(name)} {contrast:+.1f}" for name, contrast in each.features)
            size = f"{each.size:,.10g}" if each.size >= 1000 else f"{each.size:.4g}"
            cells = str(each.label), size, f"{each.strength:.2f}", printable(each.representative)
            rows.append(["", *cells, ", ".join(traits)])
        if len(self) > len(largest):
            rows.append(["", "...", "", "", "", f"{len(self) - len(largest):,} smaller classes"])
        return Table(self.title, rows)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _feature_text(feature: object) -> str:
    return f"column {feature}" if isinstance(feature, int) else printable(feature)


class _Columns:
    """Weighted sums of the features over some rows. Each category counts as a column of its own."""

    def __init__(self, model: Model, names: list[Any] | None) -> None:
        recipe, table = model.reference
        self.names: Sequence[Any] = names or range(recipe.width)
        self._sources: Any = slice(None)
        self._codes: Floats | None = None  # NaN for a column of numbers
        if recipe.categories is not None:
            columns = list(self._expanded(recipe.categories))
            self.names, self._sources, codes = ([each[at] for each in columns] for at in range(3))
            self._codes = np.array(codes)
        self._origin = None
        self._unit: Any = None
        if is_sparse(table):
            self._unit = np.abs(table.data.astype(np.float64)).max(initial=0) or 1
        else:  # so that offsets cost no digits, and squares stay in range
            with np.errstate(invalid="ignore"):
                self._origin = np.nan_to_num(self._strip(table[model.representatives[:1]])[0])
            sample = table[model.voters[:: 1 + len(model.voters) // 256]]
            spread = np.nan_to_num(self._strip(sample))
            self._unit = np.abs(spread).max(axis=0)
            self._unit[self._unit == 0] = 1

    def _expanded(self, categories: Any) -> Iterator[tuple[Any, int, float]]:
        for column, (name, kinds) in enumerate(zip(self.names, categories, strict=True)):
            if kinds is None:
                yield name, column, np.nan
            elif len(kinds) <= _MOST_CATEGORIES:
                for code, kind in enumerate(kinds):
                    yield f"{_feature_text(name)}={kind}", column, code

    def _strip(self, rows: NDArray[Any]) -> Floats:
        values = rows[:, self._sources].astype(np.float64)
        if self._codes is not None:
            is_code = ~np.isnan(self._codes) & ~np.isnan(values)
            values = np.where(is_code, values == self._codes, values)
        if self._origin is not None:
            values -= self._origin
        return values if self._unit is None else values / self._unit

    def sums(self, table: Any, all_weights: Floats, rows: NDArray[Any]) -> Floats:
        """Three rows: the weight of the cells that are present, their sum, and their squares'."""
        totals = np.zeros((3, len(self.names)))
        if is_sparse(table):
            part, weights = table[rows].astype(np.float64), all_weights[rows]
            part.data /= self._unit
            totals[0], totals[1], totals[2] = weights.sum(), weights @ part, weights @ part.power(2)
            return totals
        step = 1 + _CELLS // max(len(self.names), 1)
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            values, weights = self._strip(table[chosen]), all_weights[chosen]
            present = ~np.isnan(values)
            values[~present] = 0
            for total, terms in zip(totals, (present, values, values * values), strict=True):
                total += np.einsum("i,ij->j", weights, terms)
        return totals

    def traits(self, own: Floats, everyone: Floats) -> list[Trait]:
        rest = everyone - own
        with np.errstate(divide="ignore", invalid="ignore"):
            deviations = np.sqrt(everyone[2] / everyone[0] - (everyone[1] / everyone[0]) ** 2)
            contrasts = (own[1] / own[0] - rest[1] / rest[0]) / deviations
        sizes = np.where(np.isfinite(contrasts), np.abs(contrasts), 0)
        if self._codes is not None:  # what a class is says more than all that it is not
            sizes[~np.isnan(self._codes) & (contrasts < 0)] = 0
        notable = np.flatnonzero(sizes >= _LEAST_CONTRAST)
        best = notable[np.argsort(-sizes[notable].round(9), kind="stable")[:_MOST_TRAITS]]
        return [Trait(self.names[column], float(contrasts[column])) for column in best.tolist()]


def summarize(
    model: Model, classes: Integers, names: NDArray[Any], features: list[Any] | None
) -> Summary:
    """`classes` has -1 for a stray that is left out."""
    n, count = len(classes), len(model.numbers)
    weights = np.ones(n) if model.weights is None else model.weights
    members = np.split(classes.argsort(kind="stable"), np.bincount(classes + 1).cumsum()[:-1])[1:]
    columns = None
    if model.reference.rows is not None and count > 1:
        columns = _Columns(model, features)
        groups = [np.arange(n), *members]
        sums = model.reference.sums_by_group(columns.sums, weights / weights.max(), groups)
        everyone = next(sums)
    representatives, entries = names[model.representatives].tolist(), []
    for at, rows in enumerate(members):
        size = len(rows) if model.weights is None else float(weights[rows].sum())
        strength = float(np.average(model.objects.strength[rows], weights=weights[rows]))
        traits = columns.traits(next(sums), everyone) if columns else []
        entries.append(
            ClassSummary(int(model.numbers[at]), size, representatives[at], strength, traits)
        )
    summary = Summary(entries)
    summary.title = f"Partition of {counted(n, 'object')} into {counted(count, 'class')}"
    if strays := int((classes < 0).sum()):
        summary.title += f" and {counted(strays, 'stray')}"
    return summary
