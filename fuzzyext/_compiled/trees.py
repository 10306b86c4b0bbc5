"""Chooses the algorithm for each linkage. docs/trees.md has the table."""

import numpy as np

from _fuzzyext.linkage import lance_williams
from _fuzzyext.linkage.centre_index import by_index
from _fuzzyext.linkage.centre_rounds import by_rounds
from _fuzzyext.linkage.centres import by_scan
from _fuzzyext.linkage.cophenetic import cophenet, loss, node_sums
from _fuzzyext.linkage.finishing import ascending, with_distances
from _fuzzyext.linkage.isotonic import isotonic_heights
from _fuzzyext.linkage.mutual_pairs import merge_mutual_pairs
from _fuzzyext.linkage.paths import shortest_paths
from _fuzzyext.linkage.regraft import descend
from _fuzzyext.linkage.soundness import is_sound
from _fuzzyext.linkage.wide import by_codes
from _fuzzyext.pairs.extremes import extremes
from _fuzzyext.pairs.pairwise import condensed
from _fuzzyext.views.cuts import joining_order, linkage_rows
from fuzzyext._compiled import spanning
from fuzzyext._compiled.few import few_distances, few_points
from fuzzyext._model.dendrogram import (
    Join,
    Rule,
    class_matrix,
    squaring_unit,
    ward_distances,
)
from fuzzyext._model.merges import Separations
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.rows import UnitRows
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

__all__ = [
    "SEARCH_EFFORT",
    "cophenet",
    "descend",
    "is_sound",
    "isotonic_heights",
    "loss",
    "node_sums",
    "of_distances",
    "of_function",
    "of_points",
    "shortest_paths",
]

SEARCH_EFFORT = 4_000_000
_NARROW = 8  # columns for which a scan of the centres beats a matrix, and codes, at any size
_ROWS_PER_ORTHANT = 512  # from here a kd-tree beats a scan
_FEWEST_FOR_CODES = 1200  # rows; with fewer, making the codes costs more than they save
_ROWS_PER_COLUMN = 2  # with fewer, a matrix is no larger than the input, and about as fast
_ANCHOR_SAMPLE = 64  # rows; their median adds 2% to the squared length of a Gaussian row
_FEWEST_FOR_ROUNDS = 400  # with fewer classes the columns are in cache anyway


def of_points(points: Points, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    n, features = points.rows.shape
    if rule == Rule.SINGLE:
        few = few_points(points, "global", call)
        return linkage_rows(*(_edges_of(few) if few else spanning.tree_of_points(points, call)))
    if rule.uses_centres and not points.is_sparse:
        is_indexed = n >> features >= _ROWS_PER_ORTHANT
        if is_indexed or features <= _NARROW:
            return _by_centres(points.dense(), rule, weights, is_indexed, call)
    if n >= max(_FEWEST_FOR_CODES, _ROWS_PER_COLUMN * features) and _follows_from_means(
        points, rule
    ):
        return _by_codes(points, rule, weights, call)
    distances = class_matrix(n * (n - 1) // 2)
    condensed(points, distances, call.stage(0.3))
    return _by_rule(distances, rule, weights, call, scratch=distances)


def _edges_of(found: Separations) -> spanning.Edges:
    """The merges of "global" are those of single linkage, and each has a rank of its own."""
    parent, rank, values = found.merges
    order = joining_order(rank)
    return parent[order], order, 0 - values[::-1]


def _follows_from_means(points: Points, rule: Rule) -> bool:
    """A mean of squared distances does, and a cosine's distance is half of one."""
    is_squared = points.fold == Fold.SQUARES and points.finish in (Finish.PLAIN, Finish.HALF)
    return not points.is_sparse and (rule.uses_centres or (rule == Rule.AVERAGE and is_squared))


def _by_centres(
    rows: Floats, rule: Rule, weights: Floats | None, is_indexed: bool, call: Call
) -> Floats:
    if is_indexed and rule == Rule.WARD:
        matrix = ascending(by_rounds(rows, weights, call.stage(0.95)), call.stage(1))
    else:
        matrix = (by_index if is_indexed else by_scan)(rows, rule, weights, call)
        if rule == Rule.WARD:  # rounding can lower a tied merge
            np.maximum.accumulate(matrix[:, 2], out=matrix[:, 2])
    return with_distances(matrix, 1)


def _by_codes(points: Points, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    n = len(points.rows)
    # A median stays among the rows whatever strays there are, which keeps the codes sharp.
    anchor = np.median(points.take(np.arange(0, n, n // _ANCHOR_SAMPLE + 1)).dense(), axis=0)
    rows = points.rows if isinstance(points.rows, np.ndarray | UnitRows) else points.dense()
    matrix = by_codes(rows, anchor, rule, weights, call)
    if rule in (Rule.AVERAGE, Rule.WARD):
        matrix = ascending(matrix, call.stage(1))
    if points.finish == Finish.HALF:
        matrix[:, 2] /= 2
    return with_distances(matrix, 1 if rule.uses_centres else 0)


def of_distances(distances: Floats, rule: Rule, weights: Floats | None, call: Call) -> Floats:
    if rule == Rule.SINGLE:
        few = few_distances(distances, "global", call)
        edges = _edges_of(few) if few else spanning.tree_of_distances(distances, call)
        return linkage_rows(*edges)
    return _by_rule(distances, rule, weights, call)


def of_function(distances: Floats, join: Join, call: Call) -> Floats:
    return lance_williams.by_function(distances, join, _spare_rows(objects_in(distances)), call)


def _spare_rows(n: int) -> Floats:
    return class_matrix(n // 2, n)


def _by_rule(
    distances: Floats, rule: Rule, weights: Floats | None, call: Call, scratch: Floats | None = None
) -> Floats:
    n = objects_in(distances)
    if weights is not None and rule == Rule.WARD:
        scratch = class_matrix(n * (n - 1) // 2) if scratch is None else scratch
        distances = ward_distances(distances, weights, scratch, call.stage(0.4))
    unit = squaring_unit(extremes(distances.reshape(1, -1), call)[1]) if rule.uses_centres else 0
    if n <= _FEWEST_FOR_ROUNDS or rule in (Rule.CENTROID, Rule.MEDIAN):
        matrix = lance_williams.by_rule(
            distances, weights, rule, unit, _spare_rows(n), call.stage(1)
        )
        return with_distances(matrix, unit)
    costs = class_matrix(n * (n - 1) // 2) if scratch is None else scratch
    early, nodes, sizes = merge_mutual_pairs(
        distances,
        np.ones(n) if weights is None else weights.copy(),
        rule,
        unit,
        costs,
        _FEWEST_FOR_ROUNDS,
        call.stage(0.9),
    )
    left = len(nodes)
    costs = costs[: left * (left - 1) // 2]
    late = lance_williams.merge_rest(costs, sizes, rule, _spare_rows(left), call.stage(1))
    nodes = np.append(nodes, np.arange(n + len(early), 2 * n - 1))
    late[:, :2] = nodes[late[:, :2].astype(np.intp)]
    return with_distances(ascending(np.concatenate([early, late]), call), unit)
