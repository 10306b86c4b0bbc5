"""Johnson's procedure as written, for two or more objects. Results are linkage matrices."""

from collections.abc import Callable

import numpy as np

from fuzzyext._fallback.distance import condensed
from fuzzyext._model.dendrogram import (
    Join,
    Rule,
    class_matrix,
    squaring_unit,
    ward_distances,
)
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import condensed_form, objects_in, square_form
from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call


class _Classes:
    """The costs between the classes that are left. Each has a slot: a row and a column."""

    def __init__(self, distances: Floats, weights: Floats | None = None) -> None:
        n = objects_in(distances)
        distances = condensed_form(distances) if distances.ndim == 2 else distances
        self.costs = square_form(distances, class_matrix(n, n))
        np.fill_diagonal(self.costs, np.inf)
        self.node, self.size = np.arange(n), np.ones(n) if weights is None else weights.copy()

    def merge_all(self, measure: Callable[[int, int, Integers], Floats], call: Call) -> Floats:
        """`measure(a, b, others)` gives the costs from the union of two slots to other slots."""
        costs, node, size, n = self.costs, self.node, self.size, len(self.costs)
        matrix = np.empty((n - 1, 4))
        for step in range(n - 1):
            a, b = divmod(int(costs.argmin()), n)
            matrix[step] = *sorted(node[[a, b]]), costs[a, b], size[a] + size[b]
            others = np.setdiff1d(np.flatnonzero(size), [a, b], assume_unique=True)
            costs[a, others] = costs[others, a] = measure(a, b, others)
            costs[b] = costs[:, b] = np.inf
            node[a], size[a], size[b] = n + step, size[a] + size[b], 0
            call.report(step / n)
        return matrix

    def by_rule(self, rule: Rule, a: int, b: int, others: Integers) -> Floats:
        """The formulas of Lance and Williams."""
        x, y, between = self.costs[a, others], self.costs[b, others], self.costs[a, b]
        size_a, size_b, sizes = self.size[a], self.size[b], self.size[others]
        share = 0.5 if rule in (Rule.WEIGHTED, Rule.MEDIAN) else size_b / (size_a + size_b)
        match rule:
            case Rule.SINGLE:
                return np.minimum(x, y)
            case Rule.COMPLETE:
                return np.maximum(x, y)
            case Rule.AVERAGE | Rule.WEIGHTED:
                return x + share * (y - x)
            case Rule.CENTROID | Rule.MEDIAN:
                return x + share * (y - x) - share * (1 - share) * between
            case Rule.WARD:
                total = (size_a + sizes) * x + (size_b + sizes) * y - sizes * between
                return np.maximum(total / (size_a + size_b + sizes), between)  # despite rounding


def of_points(points: Points, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    n = len(points.rows)
    distances = class_matrix(n * (n - 1) // 2)
    condensed(points, distances, call)
    return of_distances(distances, rule, weights, call)


def of_distances(distances: Floats, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    """`distances` is condensed, or square and read above its diagonal. Heights may overflow.

    Weights are above 0 and at most 1. The last column is then their sum over each class.
    """
    if weights is not None and rule == Rule.WARD:
        room = class_matrix(len(weights) * (len(weights) - 1) // 2)
        distances = ward_distances(distances, weights, room, call.stage(0))
        call.stage(1)
    unit = squaring_unit(distances.max()) if rule.uses_centres else 0
    classes = _Classes((distances * unit) ** 2 if unit else distances, weights)
    matrix = classes.merge_all(lambda a, b, others: classes.by_rule(rule, a, b, others), call)
    if unit:
        with np.errstate(over="ignore", under="ignore"):
            matrix[:, 2] = np.sqrt(matrix[:, 2]) / unit
    return matrix


def of_function(distances: Floats, join: Join, call: Call) -> Floats:
    """`join` is called once for each merge, in order."""
    classes = _Classes(distances)
    node = classes.node
    return classes.merge_all(
        lambda a, b, others: join(node[a], node[b], node[others].tolist()), call
    )
