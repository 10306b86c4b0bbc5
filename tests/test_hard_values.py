"""Offsets, extreme scales, ties, duplicates, tiny inputs and deep trees, at every entry point."""

import copy
import pickle

import numpy as np
import pytest
from entry_points import CALLS, LINKAGES, OF_DISTANCES, OF_ROWS, input_for, outcome
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import pdist
from shapes import METHODS

import fuzzyext as fx
from fuzzyext.sklearn import FuzzyEquivalenceClustering


def named(*words):
    return [name for name in OF_ROWS if any(word in name for word in words)]


def from_distances(X, **options):
    return fx.cluster(fx.pairwise_distances(X), metric="precomputed", **options)


def from_relation(X, form=np.asarray):
    return fx.cluster_relation(form(fx.normalized_similarity(fx.pairwise_distances(X))))


ROUTES = {
    **{name: OF_ROWS[name] for name in named("cluster", "estimator")},
    "precomputed": from_distances,
    "relation": from_relation,
    "sparse": lambda X: from_relation(X, sparse.csr_array),
}
GROUPS = [name for name in CALLS if name.startswith("groups")]  # their distance has units too
FROM_THE_ORIGIN = named("cosine", "jaccard", "dice", "braycurtis", "canberra", "dot", "-min")


@pytest.mark.parametrize("name", [n for n in OF_ROWS if n not in FROM_THE_ORIGIN or "kow" in n])
def test_an_offset_costs_no_digits(backend, name):
    X = input_for(name)
    assert_allclose(outcome(CALLS[name](X + 1.7e9)), outcome(CALLS[name](X)), 1e-12, 1e-14)


@pytest.mark.parametrize("unit", [1e200, 1e-200, 1e306, 2.0**-1000])
@pytest.mark.parametrize(
    "name",
    [
        n
        for n in OF_ROWS | OF_DISTANCES
        if n not in ("similarity-exp-distance", "tree_loss", *GROUPS)
    ],
)
def test_units_change_only_the_distances(name, unit):
    matrix = input_for(name)
    result, expected = outcome(CALLS[name](matrix * unit)), outcome(CALLS[name](matrix))
    if name.startswith("pairwise"):
        result /= unit
    elif name.startswith(("linkage", "fit")):  # tied merges may come in another order
        result, expected = np.sort(result[:, 2]) / unit, np.sort(expected[:, 2])
    assert_allclose(result, expected, 1e-11, 1e-11)


@pytest.mark.parametrize("features", [1, 3, 20])
@pytest.mark.parametrize("method", METHODS)
def test_offsets_and_units_on_the_fast_routes(rng, method, features):
    X = rng.integers(-999, 999, (700, features)).astype(float)
    expected = fx.cluster(X, method=method).to_linkage()
    for moved in X + 1.7e9, X * 2.0**1013, X * 2.0**-1070, X * 2.0**300, X * 2.0**-300:
        assert_array_equal(fx.cluster(moved, method=method).to_linkage(), expected)


@pytest.mark.parametrize("route", [fx.cluster, from_distances, CALLS["cluster-function"]])
def test_decimal_ties(backend, route):
    assert len(route([[0.1], [0.2], [0.3], [0.4]], method="global").levels) == 2


@pytest.mark.parametrize("name", ROUTES)
def test_row_order_changes_nothing_and_each_level_cuts_itself(backend, rng, name):
    X = np.column_stack([rng.integers(0, 3, (30, 2)), np.full(30, 3)])
    order = rng.permutation(30)
    h, shuffled = ROUTES[name](X), ROUTES[name](X[order])
    assert_array_equal(shuffled.to_relation(), h.to_relation()[np.ix_(order, order)])
    for level, labels in zip(h.levels, h.labels, strict=True):
        assert_array_equal(h.cut(float(str(level))), labels)


@pytest.mark.parametrize("name", ROUTES)
def test_tiny_input_and_zero_distances(backend, name):
    a, b = [1, 0, 4], [0, 5, 2]
    assert ROUTES[name]([a]).levels.tolist() == [1]
    assert ROUTES[name]([a, b]).levels.tolist() == [0, 1]
    assert ROUTES[name]([a] * 4).levels.tolist() == [1]
    assert ROUTES[name]([a, a, b]).cut(1).tolist() == [0, 0, 1]


@pytest.mark.parametrize("n", [1, 2])
@pytest.mark.parametrize("name", CALLS)
def test_one_or_two_objects(using, name, n):
    result = outcome(CALLS[name](input_for(name, n)))
    with using("python"):
        assert_allclose(result, outcome(CALLS[name](input_for(name, n))), equal_nan=False)


@pytest.mark.parametrize("name", named("cosine", "correlation"))
def test_a_row_without_a_direction_is_named(backend, name):
    X = input_for(name)
    X[4] = 0
    with pytest.raises(ValueError, match=r"row 4 of X is (all zeros|constant)"):
        CALLS[name](X)


@pytest.mark.parametrize("method", LINKAGES)
def test_linkage_keeps_zero_distances(backend, method):
    X = np.array([[0.0], [0], [1]])
    for y in X, pdist(X):
        assert fx.linkage(y, method)[0].tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    "request_", [{"n_clusters": 0}, {"n_clusters": 8}, {"alpha": np.nan}, {"alpha": 1.5}], ids=str
)
def test_bad_counts_give_the_range(request_):
    X = input_for("cluster")
    h = fx.cluster(X)
    for call in h.cut, h.classes, h.plot, lambda **cut: FuzzyEquivalenceClustering(**cut).fit(X):
        with pytest.raises(ValueError, match=r"from 1 to 7|from 0 to 1"):
            call(**request_)


DEEP = {
    "one object": np.zeros((1, 2)),
    "equal": np.ones((5000, 2)),
    "geometric": 1.01 ** np.arange(5000)[:, None] * [1, 2],
    "widening": np.arange(5000.0)[:, None] ** 2,
}


@pytest.mark.parametrize("shape", DEEP)
def test_every_view_of_a_degenerate_tree(tmp_path, shape):
    X = DEEP[shape]
    h = fx.cluster(X, method="global", decimals=None)
    h.save(tmp_path / "deep.npz")
    Z = h.to_linkage()
    for twin in pickle.loads(pickle.dumps(h)), copy.deepcopy(h), h.load(tmp_path / "deep.npz"):
        assert_array_equal(twin.to_linkage(), Z)
        assert not twin.levels.flags.writeable
    assert len(X) == 1 or is_valid_linkage(Z)
    assert fx.to_newick(Z).count(",") == len(X) - 1
    for alpha in h.suggest(), h.suggest("f", X), h.suggest(min_size="auto"):
        assert sum(map(len, h.classes(alpha))) == len(X)
    assert "Hierarchy" in repr(h) and "Hierarchy" in h._repr_html_()
    for draw in h.plot, h.plot_counts, h.plot_relation:
        assert draw(ax=Figure().add_subplot()).has_data()


@pytest.mark.parametrize("n", [46_342, 65_538])
def test_more_objects_than_32_bits_can_pair(rng, n):
    """The last two objects are the closest pair, and the first is far from all."""
    X = rng.random((n, 2))
    X[0], X[-1] = 9, X[-2] + 1e-10
    steps = np.append(np.linspace(0.1, 0.5, n - 2), 0.9)
    R = sparse.diags_array([steps, steps], offsets=[1, -1])
    for h in *(fx.cluster(X, method=method) for method in METHODS), fx.cluster_relation(R):
        assert h.classes(n_clusters=n - 1)[-1] == [n - 2, n - 1]
        assert h.cut(n_clusters=2).tolist() == [0] + [1] * (n - 1)
    for method in "single", "ward", "centroid":
        Z = fx.linkage(X, method)
        assert (Z[0, :2].tolist(), Z[-1, 3]) == ([n - 2, n - 1], n)
        assert fx.cut_tree(Z, n_clusters=n - 1)[-1] == n - 2
