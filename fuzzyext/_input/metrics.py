"""Metrics by name, and the preparation of rows for them."""

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np

from fuzzyext._input.arrays import SINGLE_NOISE, Numbers, converted, is_sparse
from fuzzyext._input.bits import non_zeros, packed
from fuzzyext._input.directions import directions, narrow_directions, sparse_directions
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.gower import gower_points
from fuzzyext._input.noise import DOUBLE_EPSILON, SINGLE_EPSILON
from fuzzyext._input.opposites import refuse_opposites, signed_hashes
from fuzzyext._input.options import choice
from fuzzyext._input.places import GLOBES, on_sphere
from fuzzyext._input.sparse import sparse_rows
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.rows import Rows
from fuzzyext._model.types import Floats, Indices, Measure, MetricFunction
from fuzzyext._runtime.call import Call

# The fold, the finish, and the power to which a change of units enters the distance.
_RECIPES = {
    "euclidean": (Fold.SQUARES, Finish.ROOT, 1),
    "sqeuclidean": (Fold.SQUARES, Finish.PLAIN, 2),
    "cityblock": (Fold.ABSOLUTES, Finish.PLAIN, 1),
    "chebyshev": (Fold.LARGEST, Finish.PLAIN, 1),
    "minkowski": (Fold.MINKOWSKI, Finish.PLAIN, 1),
    "cosine": (Fold.SQUARES, Finish.HALF, 0),  # of unit rows: 1 - cos = |u - v|² / 2
    "correlation": (Fold.SQUARES, Finish.HALF, 0),
    "hamming": (Fold.MISMATCHES, Finish.MEAN, 0),
    "jaccard": (Fold.JACCARD, Finish.PLAIN, 0),
    "dice": (Fold.SORENSEN, Finish.PLAIN, 0),
    "braycurtis": (Fold.BRAY_CURTIS, Finish.PLAIN, 0),
    "canberra": (Fold.CANBERRA, Finish.PLAIN, 0),
    "greatcircle": (Fold.SQUARES, Finish.ARC, 0),
    "haversine": (Fold.SQUARES, Finish.ARC, 0),
    "gower": (Fold.GOWER, Finish.PLAIN, 0),
}
_ALIASES = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock", "tanimoto": "jaccard"}
_MINKOWSKI_CASES = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}
_LEAST_POWER = 0.1  # below it the root of a sum can overflow
_TINY, _HUGE = 1e-100, 1e100  # between them, squares of differences are safe

_LARGEST_SUMMAND = 2.0**960  # sums of as many of these as memory holds are still finite
_OWN_COLUMNS = (*GLOBES, "gower")  # they give each column a meaning, and so its scale
_SPARSE = ("euclidean", "sqeuclidean", "cityblock", "cosine", "hamming", "jaccard", "dice")

ALL_METRICS = tuple(_RECIPES)
METRICS = tuple(name for name in _RECIPES if name not in _OWN_COLUMNS)  # for any finite table


class Metric(NamedTuple):
    name: str
    power: float = 2.0

    @property
    def has_units(self) -> bool:
        return _RECIPES[self.name][2] > 0


_NAMED = {name: Metric(name) for name in _RECIPES}
_NAMED |= {alias: Metric(name) for alias, name in _ALIASES.items()}
GOWER = _NAMED["gower"]


def is_precomputed(metric: object) -> bool:
    return isinstance(metric, str) and metric.lower() == "precomputed"


def takes_sparse(metric: object) -> bool:
    named = _NAMED.get(metric.lower()) if isinstance(metric, str) else None
    return metric is None or (named is not None and named.name in _SPARSE)


def refuse_power(p: float | None, metric: object) -> None:
    if p is not None:
        wanted = Argument("metric", "minkowski")
        raise InputError(Argument("p"), " applies to ", wanted, f" only; the metric is {metric!r}")


def named_metric(metric: object, p: float | None = None) -> Metric:
    """A built-in metric; None is Euclidean. `p` is Minkowski's power."""
    name = "euclidean" if metric is None else choice("metric", metric, _NAMED)
    if name != "minkowski":
        refuse_power(p, name)
        return _NAMED[name]
    if p is None:
        return Metric("euclidean")
    if not isinstance(p, Real) or not p >= _LEAST_POWER:
        raise InputError(Argument("p"), f" must be a number of at least {_LEAST_POWER}; got {p!r}")
    return Metric(_MINKOWSKI_CASES.get(p, name), float(p))


def chosen_metric(metric: object, p: float | None) -> Metric | MetricFunction:
    if not callable(metric):
        return named_metric(metric, p)
    refuse_power(p, metric)
    return metric


def refuse_scale(scale: object, metric: Metric | MetricFunction) -> None:
    if scale is not None and isinstance(metric, Metric) and metric.name in _OWN_COLUMNS:
        fault = ", which has its own scale for each column"
        raise InputError(
            Argument("scale"), " does not apply to ", Argument("metric", metric.name), fault
        )


class Units(NamedTuple):
    """An exact change of units that keeps differences from overflow and underflow."""

    exponent: int
    varying: Floats  # 0 for a constant column, which adds nothing whatever its size; else 1

    def __call__(self, rows: Floats) -> Floats:
        return np.ldexp(rows * self.varying, -self.exponent)


def safe_units(low: Floats, high: Floats) -> Units | None:
    """The change of units that columns with these extremes need, if any."""
    magnitudes = np.maximum(-low, high)
    largest = float(np.where(low < high, magnitudes, 0).max())
    if magnitudes.max() < _HUGE and (largest > _TINY or largest == 0):
        return None
    return Units(math.frexp(largest)[1], (low < high).astype(np.float64))


def units_of_ratios(metric: Metric, magnitude: float, features: int) -> Units | None:
    """For the metrics that add |x| and |y|, to which even a constant column matters."""
    if magnitude < _LARGEST_SUMMAND or metric.name not in ("braycurtis", "canberra"):
        return None
    return Units(math.frexp(magnitude / _LARGEST_SUMMAND)[1], np.ones(features))


def _units_for(tables: tuple[Numbers, ...], magnitude: float) -> Units | None:
    first, last = tables[0].values, tables[-1].values
    if first.dtype != np.float64:
        return None  # no narrower type reaches _TINY or _HUGE
    if magnitude < _HUGE:
        for column in range(first.shape[1]):
            if abs(first.item(0, column) - last.item(-1, column)) > 2 * _TINY:
                return None  # the usual case, known without a pass over the columns
    low = np.min([table.values.min(axis=0) for table in tables], axis=0)
    return safe_units(low, np.max([table.values.max(axis=0) for table in tables], axis=0))


def angle_noise(metric: object, table: Numbers) -> float:
    """The distance that rounding can leave between proportional rows; 0 for other metrics.

    It is a squared angle: of a few ulps in float32, and in float64, which can spare them, of as
    many as centring loses on a row whose mean is a thousand times its spread.
    """
    if not isinstance(metric, Metric) or _RECIPES[metric.name][1] != Finish.HALF:
        return 0
    return (4 * SINGLE_EPSILON if table.noise == SINGLE_NOISE else 4096 * DOUBLE_EPSILON) ** 2


def as_points(table: Numbers, metric: Metric, units: Units | None, call: Call) -> Points:
    fold, finish, degree = _RECIPES[metric.name]
    if fold in (Fold.JACCARD, Fold.SORENSEN):
        return Points(non_zeros(table.values), fold, finish)
    if table.values.dtype.kind != "f":  # float32 holds each of the narrow whole types
        table = table._replace(values=converted(table.values, table.name, np.float32))
    rows: Rows = table.values
    if finish == Finish.HALF:
        unit_rows = directions if table.values.dtype == np.float64 else narrow_directions
        rows = unit_rows(table, metric.name == "correlation", call)
    elif finish == Finish.ARC:
        return Points(
            on_sphere(table, metric.name), fold, finish, radius=GLOBES[metric.name].radius
        )
    elif units:
        return Points(units(table.values), fold, finish, metric.power, units.exponent * degree)
    return Points(rows, fold, finish, metric.power)


def _sparse_points(table: Numbers, metric: Metric, magnitude: float) -> Points:
    if metric.name not in _SPARSE:
        fault = f" does not take sparse rows: use {', '.join(_SPARSE)}, or pass X.toarray()"
        raise InputError(Argument("metric", metric.name), fault)
    fold, finish, degree = _RECIPES[metric.name]
    rows = sparse_rows(table)
    if finish == Finish.HALF:
        rows = sparse_directions(table, rows)
    elif fold in (Fold.JACCARD, Fold.SORENSEN):
        rows = rows.with_values(np.ones_like(rows.values))
    elif degree and not _TINY < magnitude < _HUGE:
        exponent = math.frexp(magnitude)[1]
        return Points(rows, fold, finish, exponent=exponent * degree).magnified(-exponent)
    return Points(rows, fold, finish)


def prepare(metric: Metric, call: Call, *tables: Numbers) -> list[Points]:
    """Checks that one or two tables are finite, and readies them for distances."""
    if metric == GOWER:
        return gower_points(*tables)
    first, last = tables[0], tables[-1]
    extremes = [first.extremes(call)]
    if len(tables) > 1:
        extremes.append(last.extremes(call))
    least = min(extremes[0][0], extremes[-1][0])
    magnitude = max(-least, extremes[0][1], extremes[-1][1])
    if is_sparse(first.values) or is_sparse(last.values):
        return [_sparse_points(table, metric, magnitude) for table in tables]
    fold, finish, _ = _RECIPES[metric.name]
    as_given = finish != Finish.HALF and _TINY < magnitude < _HUGE
    if as_given and (bits := packed([table.values for table in tables], extremes, fold)):
        return [Points(rows, fold, finish) for rows in bits]
    if first.values.dtype != last.values.dtype:
        tables = tuple(table.widened() for table in tables)
    if least < 0 and metric.name == "braycurtis":
        hashes = [signed_hashes(table.values) for table in tables]
        refuse_opposites(hashes[0], hashes[-1], (tables[0].name, tables[-1].name))
    if metric.has_units:
        units = _units_for(tables, magnitude)
    else:
        units = units_of_ratios(metric, magnitude, tables[0].values.shape[1])
    return [as_points(table, metric, units, call) for table in tables]


def restore_units(distances: Floats, points: Points) -> None:
    """Turns distances between `points` into the caller's units, in place."""
    if points.exponent:
        with np.errstate(over="ignore", under="ignore"):
            np.ldexp(distances, points.exponent, out=distances)
        if distances.size and np.isinf(distances.max()):
            raise ValueError("some distances overflow float64: rescale the data")


def _row_reader(table: Numbers) -> Callable[[int], Floats]:
    """Gives float64 rows through which a user's function cannot change the table."""
    if is_sparse(table.values):
        return table.dense
    rows = table.widened().values.view()
    rows.flags.writeable = False
    return rows.__getitem__


def measurer(function: MetricFunction, table: Numbers, others: Numbers | None = None) -> Measure:
    """`measure(i, columns)`: the checked distances that a user's function gives from row i.

    Within one table the function is given the earlier row first, as SciPy's `pdist` does.
    """
    table.extremes()
    if others is not None:
        others.extremes()
    left = _row_reader(table)
    right = left if others is None else _row_reader(others)

    def measure(i: int, columns: Indices) -> Floats:
        row = left(i)
        values = [
            function(right(j), row) if others is None and j < i else function(row, right(j))
            for j in columns.tolist()
        ]
        result = np.array(values, dtype=np.float64).ravel()
        if len(result) != len(values):
            raise TypeError(f"the metric must give one number for two rows; it gave {values[0]!r}")
        wrong = ~(np.isfinite(result) & (result >= -table.noise))
        if wrong.any():
            at = wrong.argmax()
            raise ValueError(
                f"the metric gave {values[at]} for row {i} and row {columns[at]}: "
                "a distance must be finite and not negative"
            )
        return np.maximum(result, 0)

    return measure
