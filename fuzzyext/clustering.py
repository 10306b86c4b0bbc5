"""Clustering by fuzzy equivalence: from rows, from distances, or from a ready relation."""

import warnings
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzyext import _backend
from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.metrics import angle_noise
from fuzzyext._input.objects import Objects, read_objects
from fuzzyext._input.options import choice
from fuzzyext._input.relations import read_relation
from fuzzyext._model.dendrogram import Tree
from fuzzyext._model.merges import Separations
from fuzzyext._model.types import Decimals, Floats, Indices, Method, MetricFunction, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._distances import read_distances
from fuzzyext.hierarchy._levels import check_decimals, levels_of_distances, levels_of_relation
from fuzzyext.hierarchy._steps import steps_of
from fuzzyext.trees.building import RULES, LinkageMethod, tree_of

METHODS: tuple[Method, ...] = get_args(Method)
_ALL_METHODS = dict.fromkeys([*METHODS, *RULES])
_ONE_WAY = (
    "no two objects are joined, since every link of R runs one way. That is right for an order; "
    "if R lists each edge of an undirected graph once, pass method='unilateral'"
)


def cluster(
    X: ArrayLike,
    *,
    metric: str | MetricFunction | None = None,
    method: Method | LinkageMethod = "mutual",
    scale: Scale | None = None,
    decimals: Decimals = "auto",
    p: float | None = None,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Hierarchy:
    """The exact hierarchy of fuzzy equivalence classes of the rows of X, in linear memory.

    Args:
        X: One object in each row; with metric="precomputed", square or condensed distances.
        metric: As in `pairwise_distances`, or "precomputed". None is Euclidean, but refuses an X
            that is plainly a distance or similarity matrix.
        method: "mutual" is the paper's; "reciprocal" and "unilateral" make its relation symmetric
            by the minimum and the maximum; "global" divides every distance by the largest.
            A method of `linkage`, such as "ward", gives that tree instead, in that call's memory.
        scale: Scales each column first: "zscore", "minmax", "range" or "max".
        decimals: Similarities are rounded to this many places; None keeps them raw. "auto" is
            12, and more where a level is so near 0 or 1 that it would lose its digits.
        p: The power of metric="minkowski".
        sample_weight: As in `linkage`, for its methods only.
        n_jobs: The number of threads; by default, the cores that the process may use.
        progress: True for a bar on standard error, or a function given the share that is done.
    """
    name, decimals = choice("method", method, _ALL_METHODS), check_decimals(decimals)
    rule = RULES.get(name)
    if rule is None and sample_weight is not None:
        cause = f" applies to the linkages: copies of a row change no level of {name!r}"
        raise InputError(Argument("sample_weight"), cause)
    with Call(n_jobs, progress) as call:
        objects = read_objects(X, metric, scale, p, call, symmetric=rule is not None)
        if rule is None:
            return paper_hierarchy(objects, cast("Method", name), decimals, call)
        noise = angle_noise(objects.recipe.metric, objects.table)
        steps = steps_of(Tree.of(tree_of(objects, rule, sample_weight, call)[0]))
        merges, exact = read_distances(steps, decimals, angle_noise=noise, stepwise=True)
        return Hierarchy(merges, objects.names, exact)


def paper_hierarchy(objects: Objects, method: Method, decimals: Decimals, call: Call) -> Hierarchy:
    found = objects.given_to(_backend.active.hierarchy, method, call)
    noise = angle_noise(objects.recipe.metric, objects.table)
    return hierarchy_of(found, decimals, objects.names, objects.exponent, noise)


def hierarchy_of(
    found: Separations,
    decimals: Decimals,
    names: NDArray[Any] | None,
    exponent: int = 0,
    angle_noise: float = 0,
) -> Hierarchy:
    """What a back end has found, for the user, whose distances are 2**exponent times its own."""
    if found.relative:
        return Hierarchy(levels_of_distances(found, decimals, angle_noise), names)
    merges, exact = read_distances(found, decimals, exponent=exponent, angle_noise=angle_noise)
    return Hierarchy(merges, names, exact)


def cluster_relation(
    R: Any,
    *,
    method: Method = "mutual",
    decimals: Decimals = "auto",
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Hierarchy:
    """The hierarchy of a reflexive fuzzy relation, symmetric or not, without building its closure.

    R is dense or SciPy sparse; in a sparse one an absent entry is 0 and the diagonal is 1. Values
    are at most 1 and may be negative. `method` is "mutual", "reciprocal" or "unilateral".
    """
    method, decimals = choice("method", method, METHODS), check_decimals(decimals)
    if method == "global":
        raise ValueError(
            "method='global' rescales distances, and a relation has none: "
            "use 'mutual', 'reciprocal' or 'unilateral'"
        )
    build = _backend.active.hierarchy
    with Call(n_jobs, progress) as call:
        relation = read_relation(R, call)
        if is_sparse(relation.values):
            merges = build.of_arcs(*_arcs(relation.values, method), method != "mutual", call)
        else:
            merges = build.of_relation(relation.values, method, call)
        if method != "unilateral" and not np.count_nonzero(merges.values) and relation.has_arcs():
            warnings.warn(_ONE_WAY, stacklevel=2)
        return Hierarchy(levels_of_relation(merges, decimals, relation), relation.names)


def _arcs(matrix: Any, method: Method) -> tuple[int, Indices, Indices, Floats]:
    """The size of a sparse relation, and the entries off the diagonal of the method's matrix."""
    if method != "mutual":
        matrix = (matrix.minimum if method == "reciprocal" else matrix.maximum)(matrix.T)
    entries = matrix.tocoo(copy=False)
    arcs = entries.row != entries.col
    tails, heads = (end[arcs].astype(np.int32, copy=False) for end in (entries.row, entries.col))
    return matrix.shape[0], tails, heads, entries.data[arcs]
