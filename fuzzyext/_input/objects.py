"""The front door: X, `metric`, `scale` and `p` become what a back end takes."""

import math
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input import gower, matrices
from fuzzyext._input.arrays import Numbers, is_sparse
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.metrics import (
    GOWER,
    Metric,
    chosen_metric,
    is_precomputed,
    measurer,
    prepare,
    refuse_scale,
    restore_units,
)
from fuzzyext._input.mixed import encoded
from fuzzyext._input.recipe import Recipe
from fuzzyext._input.scaling import column_map
from fuzzyext._input.sparse import sparse_column_map, sparse_scaled
from fuzzyext._input.weights import sample_weights
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Measure, MetricFunction
from fuzzyext._runtime.call import Call

Rest = ParamSpec("Rest")
Result = TypeVar("Result", covariant=True)


class Builder(Protocol[Rest, Result]):
    """A module that does one job for each kind of source."""

    def of_points(self, points: Points, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result: ...

    def of_distances(self, d: Floats, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result: ...

    def of_function(
        self, measure: Measure, n: int, /, *args: Rest.args, **kwargs: Rest.kwargs
    ) -> Result: ...


class Objects(NamedTuple):
    """The objects of a call, and the source of their distances."""

    source: Points | Floats | Measure  # stored distances are square or condensed
    size: int
    table: Numbers  # the rows after scaling, or the stored distances
    recipe: Recipe

    @property
    def names(self) -> NDArray[Any] | None:
        return self.table.row_names

    @property
    def exponent(self) -> int:
        """The user's distances are the back end's times 2**exponent."""
        return self.source.exponent if isinstance(self.source, Points) else 0

    def given_to(
        self, builder: Builder[Rest, Result], *args: Rest.args, **kwargs: Rest.kwargs
    ) -> Result:
        if isinstance(self.source, Points):
            return builder.of_points(self.source, *args, **kwargs)
        if isinstance(self.source, np.ndarray):
            return builder.of_distances(self.source, *args, **kwargs)
        return builder.of_function(self.source, self.size, *args, **kwargs)

    def in_user_units(self, distances: Floats) -> Floats:
        """Converts the back end's distances in place."""
        if isinstance(self.source, Points):
            restore_units(distances, self.source)
        return distances

    def in_own_units(self, distance: float) -> float:
        """A user's distance as the back end has it."""
        try:
            return math.ldexp(distance, -self.exponent)
        except OverflowError:
            return math.inf

    def weights(self, sample_weight: Any) -> Floats | None:
        return sample_weights(sample_weight, self.table, self.size)


def read_objects(
    data: Any,
    metric: str | MetricFunction | None,
    scale: object,
    p: float | None,
    call: Call,
    *,
    name: str = "X",
    caller: str = "cluster",
    symmetric: bool = False,
) -> Objects:
    """Checks the arguments that all calls on objects share.

    Errors speak of the data as `name`, and advise a call to `caller`. With `symmetric`, stored
    distances must be so.
    """
    if is_precomputed(metric):
        if scale is not None or p is not None:
            fault = " apply to observations, not to "
            stored = Argument("metric", "precomputed")
            raise InputError(Argument("scale"), " and ", Argument("p"), fault, stored)
        table = matrices.distances(data, name, call, symmetric=symmetric)
        size = objects_in(table.values)
        return Objects(table.values, size, table, Recipe(None, size, table.column_names))
    table, recipe = read_rows(data, metric, scale, p, call, name, caller)
    source: Points | Measure
    if isinstance(recipe.metric, Metric):
        (source,) = prepare(recipe.metric, call, table)
    else:
        assert callable(metric)
        source = measurer(metric, table)
    return Objects(source, table.values.shape[0], table, recipe)


def read_rows(
    data: Any,
    metric: str | MetricFunction | None,
    scale: object,
    p: float | None,
    call: Call,
    name: str = "X",
    caller: str = "cluster",
) -> tuple[Numbers, Recipe]:
    """Observations after scaling, and the recipe that was fitted to them."""
    chosen = chosen_metric(metric, p)
    refuse_scale(scale, chosen)
    if chosen == GOWER:
        table, categories = encoded(data, name)
        ranges = gower.ranges(categories, table)
        recipe = Recipe(chosen, len(categories), table.column_names, ranges, categories)
        return table._replace(values=ranges(table.values)), recipe
    table, scaling = matrices.observations(data, name, compact=True), None
    if metric is None:
        matrices.refuse_square_look_alike(table, call, f"{caller}(D, metric='precomputed')")
    if scale is not None and is_sparse(table.values):
        table.extremes(call)
        scaling = sparse_column_map(table, scale)
        table = sparse_scaled(table, scaling)
    elif scale is not None:
        table.extremes(call)
        scaling = column_map(table.widened().values, scale)
        table = table._replace(values=scaling(table.values))
    return table, Recipe(chosen, table.values.shape[1], table.column_names, scaling)
