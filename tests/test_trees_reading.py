import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

import fuzzyext as fx

Z4 = np.array([[0, 2, 1, 2], [1, 3, 1.5, 2], [4, 5, 4, 4]])
INVERTED = np.array([[0, 1, 2, 2], [2, 3, 1.8, 3]])
CALLS = {
    "cophenet": fx.cophenet,
    "cut_tree": lambda Z: fx.cut_tree(Z, height=1),
    "check_levels": fx.check_levels,
    "to_newick": fx.to_newick,
    "tree_loss": lambda Z: fx.tree_loss(Z, 1 - np.eye(len(Z) + 1)),
    "fit_levels": lambda Z: fx.fit_levels(Z, 1 - np.eye(len(Z) + 1)),
}


def caterpillar(n):
    steps = np.arange(1.0, n)
    return np.column_stack([np.append(0, steps[:-1] + n - 1), steps, steps, steps + 1])


def by_first_appearance(labels):
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


@pytest.mark.parametrize("method", ["single", "centroid", "ward"])
@pytest.mark.parametrize("n", [2, 3, 50, 400])
def test_cophenet_equals_scipys(backend, rng, method, n):
    Z = hierarchy.linkage(rng.integers(9, size=(n, 3)), method)
    assert_array_equal(fx.cophenet(Z), hierarchy.cophenet(Z))


def test_cophenet_on_threads(rng):
    Z = hierarchy.linkage(rng.normal(size=(2000, 3)), "median")
    assert_array_equal(fx.cophenet(Z, n_jobs=3), hierarchy.cophenet(Z))


def test_cophenetic_correlation(backend, rng):
    d = pdist(rng.normal(size=(30, 3)))
    Z = hierarchy.linkage(d, "average")
    expected, distances = hierarchy.cophenet(Z, d)
    for Y in d, squareform(d), d * 1e200:
        assert fx.cophenet(Z, Y)[0] == pytest.approx(expected)
    assert_array_equal(fx.cophenet(Z, d)[1], distances)
    assert np.isnan(fx.cophenet(Z, np.ones_like(d))[0])


def test_a_huge_cophenet_is_refused():
    with pytest.raises(MemoryError, match=r"bytes.*cut_tree"):
        fx.cophenet(caterpillar(2_000_000))


@pytest.mark.parametrize("method", ["single", "complete", "centroid"])
def test_cuts_under_ties_and_inversions(backend, rng, method):
    n = 40
    Z = hierarchy.linkage(rng.integers(4, size=(n, 3)), method)
    for height in [0, *Z[:, 2], *np.nextafter(Z[:, 2], 0), np.inf]:
        expected = by_first_appearance(hierarchy.fcluster(Z, height, "distance"))
        assert fx.cut_tree(Z, height=height).tolist() == expected
    node = np.arange(n)
    for step, row in enumerate([*Z, Z[-1]]):
        assert fx.cut_tree(Z, n_clusters=n - step).tolist() == by_first_appearance(node)
        node[np.isin(node, row[:2])] = n + step


def test_a_triangle_is_cut_in_two(backend):
    Z = fx.linkage([[0, 0], [1, 0], [0.5, 0.9]], "centroid")
    assert Z[1, 2] < Z[0, 2]
    assert fx.cut_tree(Z, n_clusters=2).tolist() == [0, 0, 1]
    assert fx.cut_tree(Z, height=0.95).tolist() == [0, 1, 2]


def test_several_cuts_are_columns(backend):
    assert fx.cut_tree(Z4, n_clusters=[2, 3]).T.tolist() == [[0, 1, 0, 1], [0, 1, 0, 2]]
    assert fx.cut_tree(Z4, height=np.array([4])).tolist() == [[0]] * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"n_clusters": 2, "height": 1}, "exactly one"),
        *[({"n_clusters": count}, "from 1 to 4") for count in (0, 5, 2.5, True, [1, 9])],
        *[({"height": height}, "from 0 up") for height in (np.nan, -1, "1")],
    ],
)
def test_bad_cuts(options, message):
    with pytest.raises(ValueError, match=message):
        fx.cut_tree(Z4, **options)


def test_level_conditions():
    assert fx.check_levels(Z4) == []
    (violation,) = fx.check_levels(INVERTED)
    assert (violation.node, violation.condition) == (3, 3)
    assert re.match(r"node 3 .* 2\.0.* 1\.8 .* node 4", str(violation))
    found = fx.check_levels(np.column_stack([Z4[:, :2], [-1, 0, 0], Z4[:, 3]]))
    assert [(v.node, v.condition) for v in found] == [(4, 2), (5, 2), (5, 3), (6, 2)]


def test_newick():
    assert fx.to_newick(Z4) == "((0:1.0,2:1.0):3.0,(1:1.5,3:1.5):2.5);"
    names = ["it's", "a_b c", "x:1,(y);[z]", ""]
    expected = "(('it''s':1.0,'x:1,(y);[z]':1.0):3.0,('a_b c':1.5,'':1.5):2.5);"
    assert fx.to_newick(Z4, names) == expected
    with pytest.raises(ValueError, match="line break"):
        fx.to_newick(Z4, ["a\nb", "c", "d", "e"])
    with pytest.raises(ValueError, match=r"4 leaves.*2 names"):
        fx.to_newick(Z4, ["a", "b"])


def test_deep_trees_need_no_recursion(backend):
    n = 1500
    Z = caterpillar(n)
    distances = fx.cophenet(Z)
    assert_array_equal(distances, np.triu_indices(n, 1)[1])
    assert fx.cut_tree(Z, n_clusters=2).tolist() == [0] * (n - 1) + [1]
    assert fx.to_newick(Z).startswith("(" * (n - 1) + "0:1.0,1:1.0)")
    assert_allclose(fx.fit_levels(Z, n - distances)[:, 2], np.mean(n - distances))


def test_a_tree_of_one_leaf(backend):
    Z = np.empty((0, 4))
    results = {name: call(Z) for name, call in CALLS.items()}
    assert results["cophenet"].shape == (0,)
    assert results["cut_tree"].tolist() == [0]
    assert (results["check_levels"], results["to_newick"], results["tree_loss"]) == ([], "0;", 0)
    assert results["fit_levels"].shape == (0, 4)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    ("row", "column", "value", "cause"),
    [
        (1, 0, 5, "earlier row"),
        (0, 1, 2**32 + 2, "earlier row"),
        (0, 0, -1, "a child must be"),
        (1, 1, 2.5, "a child must be"),
        (1, 1, 2, "merged already"),
        (2, 1, 4, "merged already"),
        (1, 3, 3, "sum of its children"),
        (1, 2, np.nan, "finite"),
    ],
)
def test_a_malformed_tree_names_its_cell(call, row, column, value, cause):
    Z = Z4.copy()
    Z[row, column] = value
    with pytest.raises(ValueError, match=f"row {row}, column {column}: .*{cause}"):
        call(Z)


@pytest.mark.parametrize("Z", [Z4[:, :3], Z4.ravel(), Z4[None], 3.0, [], Z4 * [1, 1, -1, 1]])
def test_other_malformed_trees(Z):
    with pytest.raises(ValueError, match=r"4 columns|negative"):
        fx.cophenet(Z)


def is_tree(Z):
    sizes = dict.fromkeys(range(len(Z) + 1), 1)
    for node, (a, b, height, size) in enumerate(Z.tolist(), len(Z) + 1):
        if not (0 <= height < np.inf and size == sizes.pop(a, np.nan) + sizes.pop(b, np.nan)):
            return False
        sizes[node] = size
    return True


def test_damaged_trees_are_refused_or_read_rightly(rng):
    odd = [np.nan, np.inf, -np.inf, -1, -0.0, 0.5, 5e-324, 2**31, 2**63, 1.7e308, -1.7e308]
    accepted = 0
    for _ in range(1500):
        n = rng.integers(2, 8)
        Z = hierarchy.linkage(rng.random((n, 1)))
        for _ in range(rng.integers(1, 4)):
            Z.flat[rng.integers(Z.size)] = rng.choice(odd if rng.random() < 0.4 else 2 * n)
        Z = rng.permutation(Z) if rng.random() < 0.1 else Z
        if is_tree(Z):
            accepted += 1
            assert_array_equal(fx.cophenet(Z), hierarchy.cophenet(Z))
            assert_array_equal(CALLS["fit_levels"](Z)[:, 2], 1)
        else:
            with pytest.raises(ValueError, match=r"Z has .* at row \d, column \d"):
                fx.cophenet(Z)
    assert 100 < accepted < 1000


def test_the_correlation_has_the_same_bits_on_any_blas_threads(rng):
    X = rng.normal(size=(500, 3))
    Z, d, found = fx.linkage(X, "average"), pdist(X), set()
    for threads in 1, 2, 3:
        with threadpool_limits(threads):
            found.add(fx.cophenet(Z, d)[0])
    assert len(found) == 1
    assert found.pop() == pytest.approx(hierarchy.cophenet(Z, d)[0], rel=1e-12)
