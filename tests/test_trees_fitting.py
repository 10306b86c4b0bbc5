from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris, load_wine

import fuzzyext as fx

# Miller and Nicely's (1955) confusions of 16 consonants, in thousandths, as in Hornik's vignette of
# the R package clue, section 3.4.
CONFUSIONS = """
    229 432 101 124 52 38 22 25 13 16 28 25 19 25 17
    241 57 79 50 50 13 22 16 22 16 23 17 22 18
    77 84 63 47 18 20 30 20 18 25 19 21 20
    423 66 30 46 25 15 35 32 18 7 16 12
    157 48 45 41 39 40 31 33 17 19 18
    115 24 31 33 23 26 35 22 17 13
    12 33 21 20 18 17 12 12 11
    58 69 210 145 55 27 38 24
    342 59 94 106 89 24 32
    54 120 139 125 32 30
    338 80 29 30 22
    161 33 34 28
    136 21 16
    16 30
    151
"""
PHONEMES = 1 - np.array(CONFUSIONS.split(), float) / 1000


def problem(rng, n, kind):
    """Distances with no tree in them, and weights."""
    d = (
        rng.integers(1, 5, n * (n - 1) // 2) * 1.0
        if kind == "tied"
        else rng.random(n * (n - 1) // 2)
    )
    if kind in ("plain", "tied"):
        return d, None
    weights = rng.lognormal(size=len(d))
    if kind == "missing":
        weights[1:] *= rng.random(len(d) - 1) < 0.5
    return d, weights


KINDS = ["plain", "tied", "weighted", "missing"]


def loss(Z, d, weights):
    return np.sum((1 if weights is None else weights) * (hierarchy.cophenet(Z) - d) ** 2)


def design(Z):
    """Tree distances as a linear map of each node's drop below its parent, and the root's level."""
    n = len(Z) + 1
    levels = np.eye(n - 1)
    for row in reversed(range(n - 1)):
        for child in Z[row, :2].astype(int):
            if child >= n:
                levels[child - n] = levels[row] - levels[child - n]
    numbered = np.column_stack([Z[:, :2], np.arange(n - 1), Z[:, 3]])
    return levels[hierarchy.cophenet(numbered).astype(int)]


def least_loss(matrix, d, weights):
    """By a general solver for non-negative least squares."""
    roots = np.ones_like(d) if weights is None else np.sqrt(weights)
    return nnls(matrix * roots[:, None], d * roots)[1] ** 2


@cache
def all_designs(n):
    def insertions(tree, leaf):
        yield tree, leaf
        if isinstance(tree, tuple):
            yield from ((left, tree[1]) for left in insertions(tree[0], leaf))
            yield from ((tree[0], right) for right in insertions(tree[1], leaf))

    def number(tree, rows):
        if not isinstance(tree, tuple):
            return tree, 1
        (a, size_a), (b, size_b) = number(tree[0], rows), number(tree[1], rows)
        rows.append([a, b, 0.0, size_a + size_b])
        return n + len(rows) - 1, size_a + size_b

    trees = [0]
    for leaf in range(1, n):
        trees = [grown for tree in trees for grown in insertions(tree, leaf)]
    assert len(trees) == np.prod(np.arange(1, 2 * n - 2, 2))
    matrices = [[] for _ in trees]
    for tree, rows in zip(trees, matrices, strict=True):
        number(tree, rows)
    return [design(np.array(rows)) for rows in matrices]


def assert_no_child_above_its_parent(Z):
    levels = np.append(np.zeros(len(Z) + 1), Z[:, 2])
    assert (levels[Z[:, :2].astype(int)] <= Z[:, 2:3]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_loss_is_the_definition(backend, rng, kind):
    d, weights = problem(rng, 300, kind)
    Z = hierarchy.linkage(d, "centroid")
    assert fx.tree_loss(Z, d, weights) == pytest.approx(loss(Z, d, weights), rel=1e-12)
    square = None if weights is None else squareform(weights) + np.diag([np.inf] * 300)
    assert fx.tree_loss(Z, squareform(d), square) == fx.tree_loss(Z, d, weights)


@pytest.mark.parametrize("kind", KINDS)
def test_levels_equal_a_general_solvers(backend, rng, kind):
    for n in [2, 3, 4, 5, 8, 13, 21, 34] * 3:
        d, weights = problem(rng, n, kind)
        Z = hierarchy.linkage(rng.random((n, 2)), rng.choice(["single", "complete"]))
        fitted = fx.fit_levels(Z, d, weights)
        assert_array_equal(fitted[:, [0, 1, 3]], Z[:, [0, 1, 3]])
        assert_no_child_above_its_parent(fitted)
        assert loss(fitted, d, weights) == pytest.approx(least_loss(design(Z), d, weights))


def test_a_level_that_nothing_fixes_lies_halfway(backend):
    Z = fx.fit_levels([[0, 1, 7, 2], [2, 3, 9, 3]], [np.nan, 3, 5], [0, 1, 1])
    assert Z[:, 2].tolist() == [2, 4]


@pytest.mark.parametrize("kind", KINDS)
def test_small_trees_are_the_best_of_all_shapes(backend, rng, kind):
    for n in 2, 3, 4, 5, 5, 6, 6, 6, 7:
        d, weights = problem(rng, n, kind)
        best = min(least_loss(matrix, d, weights) for matrix in all_designs(n))
        assert loss(fx.fit_tree(d, weights), d, weights) == pytest.approx(best)


def test_phonemes(backend):
    published = {"single": 0.4279, "complete": 0.3134, "average": 0.2, "weighted": 0.202}
    for method, root in published.items():
        assert round(fx.tree_loss(fx.linkage(PHONEMES, method), PHONEMES) ** 0.5, 4) == root
    assert fx.tree_loss(fx.fit_tree(PHONEMES), PHONEMES) ** 0.5 <= 0.1988


def test_iris_and_wine_gain_on_average_linkage():
    wine = load_wine().data
    for X in load_iris().data, (wine - wine.mean(axis=0)) / wine.std(axis=0):
        d = pdist(X)
        assert loss(fx.fit_tree(d), d, None) < 0.95 * loss(hierarchy.linkage(d, "average"), d, None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fitted_tree_is_sound_and_repeatable(rng, kind):
    d, weights = problem(rng, 70, kind)
    Z = fx.fit_tree(d, weights, seed=3, n_jobs=1)
    assert_array_equal(fx.fit_tree(d, weights, seed=3, n_jobs=3), Z)
    assert hierarchy.is_valid_linkage(Z)
    assert hierarchy.is_monotonic(Z)
    assert_allclose(fx.fit_levels(Z, d, weights), Z)
    assert loss(Z, d, weights) < loss(hierarchy.linkage(d, "average"), d, weights)


@pytest.mark.parametrize("kind", ["plain", "weighted"])
def test_both_back_ends_find_the_same_tree(using, rng, kind):
    d, weights = problem(rng, 14, kind)
    with using("python"):
        expected = fx.fit_tree(d, weights)
    assert_allclose(fx.fit_tree(d, weights), expected)


def test_an_ultrametric_is_recovered_across_its_gaps(backend, rng):
    u = hierarchy.cophenet(hierarchy.linkage(rng.random((10, 2)), "average"))
    assert_array_equal(fx.cophenet(fx.fit_tree(u)), u)
    weights = np.ones_like(u)
    weights[np.flatnonzero(u == u.max())[::2]] = 0
    for gap in np.nan, np.inf, -1, 1e300:
        d = squareform(np.where(weights > 0, u, gap), checks=False)
        Z = fx.fit_tree(d, weights)
        assert_allclose(fx.cophenet(Z), u)
        assert fx.tree_loss(Z, d, weights) < 1e-25


@pytest.mark.parametrize(("unit", "offset"), [(1e200, 0), (1e-200, 0), (1e308, 0), (1, 1e6)])
def test_units_do_not_matter(rng, unit, offset):
    d, weights = problem(rng, 9, "weighted")
    expected = fx.cophenet(fx.fit_tree(d, weights))
    Z = fx.fit_tree(d * unit + offset, weights / weights.max() * unit)
    assert_allclose((fx.cophenet(Z) - offset) / unit, expected)
    assert_allclose(fx.fit_levels(Z, d * unit + offset, weights), Z)


def test_sums_do_not_depend_on_the_threads(rng):
    d, weights = problem(rng, 1500, "weighted")
    Z = fx.linkage(d, "complete")
    assert fx.tree_loss(Z, d, weights, n_jobs=1) == fx.tree_loss(Z, d, weights, n_jobs=3)
    assert_array_equal(*(fx.fit_levels(Z, d, weights, n_jobs=k) for k in (1, 3)))


def test_one_object(backend):
    assert fx.fit_tree([[0]]).shape == fx.fit_tree([[0]], [[1]]).shape == (0, 4)


Z3 = [[0, 1, 1, 2], [2, 3, 2, 3]]


def frame(names):
    return pd.DataFrame(squareform([1, 2, 3]), list(names), list(names))


@pytest.mark.parametrize(
    "call", [fx.fit_tree, lambda *a: fx.fit_levels(Z3, *a), lambda *a: fx.tree_loss(Z3, *a)]
)
@pytest.mark.parametrize(
    ("d", "weights", "message"),
    [
        ([1, 2, 3], [1, -1, 1], r"row 0, column 2.*weight cannot be negative"),
        ([1, 2, 3], [1, 1, np.nan], r"weights has NaN.*row 1, column 2"),
        ([1, 2, 3], [1, 1], "one for each pair"),
        ([1, 2, 3], np.ones(6), r"for 4 objects.*shape \(3,\)"),
        ([1, 2, 3], np.tri(3), "weights must be symmetric"),
        ([1, np.nan, np.nan], [1, 0, 1], r"d has NaN.*row 1, column 2"),
        (np.tri(3, k=-1), None, "d must be symmetric"),
        (np.ones((3, 2)), None, "square"),
        (frame("abc"), frame("cba"), "same order"),
    ],
)
def test_bad_distances_and_weights(call, d, weights, message):
    with pytest.raises(ValueError, match=message):
        call(d, weights)


def test_other_refusals(backend):
    with pytest.raises(ValueError, match=r"3 leaves.*4 objects"):
        fx.tree_loss(Z3, np.ones(6))
    with pytest.raises(ValueError, match="overflows"):
        fx.tree_loss(Z3, [1e200] * 3)
    with pytest.raises(ValueError, match="all weights are 0"):
        fx.fit_tree([1, 2, 3], [0, 0, 0])
    with pytest.raises(ValueError, match="seed"):
        fx.fit_tree([1, 2, 3], seed=-1)
