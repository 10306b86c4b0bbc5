"""How a call measured its objects, kept so that new rows can be measured against them."""

from typing import Any, NamedTuple

import numpy as np

from fuzzyext._input import frames, matrices
from fuzzyext._input.arrays import Numbers, is_sparse
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.metrics import GOWER, Metric, measurer, named_metric, prepare
from fuzzyext._input.mixed import Categories, encoded
from fuzzyext._input.scaling import ColumnMap
from fuzzyext._input.sparse import sparse_scaled
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Measure, MetricFunction
from fuzzyext._runtime.call import Call


class Recipe(NamedTuple):
    metric: Metric | MetricFunction | None  # None for stored distances
    width: int  # the columns that new rows need; with stored distances, the number of objects
    column_names: list[Any] | None = None
    scaling: ColumnMap | None = None  # under Gower's metric, to each column's range
    categories: Categories | None = None  # under Gower's metric alone

    def read(self, data: Any, call: Call, name: str = "Y") -> Numbers:
        """New rows, checked and scaled as the first were; or their distances to the first."""
        if self.metric is None:
            matrices.refuse_sparse_distances(data, name)
        if self.categories is not None:
            table, _ = encoded(data, name, self.categories, self._check_columns)
        else:
            table = matrices.observations(data, name, compact=self.metric is not None)
            self._check_columns(table)
            if self.metric is None:
                matrices.check_distances(table, call)
            elif self.scaling:
                table.extremes(call)
        if self.scaling is None:
            return table
        with np.errstate(over="ignore"):  # `between` deals with what has become infinite
            if is_sparse(table.values):
                return sparse_scaled(table, self.scaling)
            return table._replace(values=self.scaling(table.values))

    def between(self, new: Numbers, known: Floats, call: Call) -> tuple[Points, Points] | Measure:
        """Readies what `read` gave for distances to `known`, some rows of `Objects.table`.

        Both sets of points get the same units, which suit the new rows too.
        """
        assert self.metric is not None, "stored distances need no measuring"
        references = matrices.observations(known, compact=True)
        if not isinstance(self.metric, Metric):
            return measurer(self.metric, new, references)
        queries, targets = prepare(self.metric, call, new, references)
        return queries, targets

    def _check_columns(self, table: Numbers) -> None:
        name, width = table.name, table.values.shape[1]
        if width != self.width:
            wanted = "a distance to each fitted object" if self.metric is None else "as in X"
            fault = f" has {width} columns, but needs {self.width}: {wanted}"
            raise InputError(Argument(name), fault)
        if self.column_names is None or table.column_names is None:
            return
        # As text, since that is how a file keeps them.
        fitted, given = (list(map(str, each)) for each in (self.column_names, table.column_names))
        if frames.is_reordering(fitted, given):
            fault = f" has the columns of X in another order; pass {name}[X.columns]"
            raise InputError(Argument(name), fault)
        for wanted, found in zip(fitted, given, strict=True):
            if wanted != found and self.metric is not None:
                raise InputError(Argument(name), f" has a column {found!r} where X had {wanted!r}")

    def to_plain(self) -> dict[str, Any]:
        """What `json.dumps` can write, and `from_plain` reads back with the same bits."""
        if callable(self.metric):
            raise ValueError("a function as metric cannot be written to a file: use pickle")
        takes_power = self.metric is not None and self.metric.name == "minkowski"
        return {
            "metric": self.metric and self.metric.name,
            "p": self.metric.power if self.metric and takes_power else None,
            "width": self.width,
            "column_names": self.column_names and list(map(str, self.column_names)),
            "scaling": self.scaling and [part.tolist() for part in self.scaling],
            "categories": self.categories,
        }

    @classmethod
    def from_plain(cls, plain: Any) -> "Recipe":
        """Anything that `to_plain` did not give is a ValueError."""
        try:
            metric = None if plain["metric"] is None else named_metric(plain["metric"], plain["p"])
            width, names, scaling = int(plain["width"]), plain["column_names"], plain["scaling"]
            if scaling is not None:
                scaling = ColumnMap(*np.array(scaling, np.float64).reshape(4, width))
            categories = plain["categories"]
            if (categories is not None) != (metric == GOWER):
                raise ValueError("the record of the metric is damaged: categories go with Gower's")
            if any(part is not None and len(part) != width for part in (names, categories)):
                raise ValueError("the record of the metric is damaged: its columns do not add up")
        except (KeyError, TypeError) as error:
            raise ValueError(f"the record of the metric is damaged: {error!r}") from None
        return cls(metric, width, names, scaling, categories)
