"""One model for every tree: linkages as hierarchies, and cuts in the user's units."""

import numpy as np
import pandas as pd
import pytest
from entry_points import LINKAGES
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

import fuzzyext as fx


def renumbered(labels):
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def around(distances):
    """Each distance, and the float just below it."""
    distinct = np.unique(distances)
    return np.append(distinct, np.nextafter(distinct, 0))


@pytest.mark.parametrize("decimals", [None, 12, 1])
@pytest.mark.parametrize(
    ("shape", "metric", "unit"),
    [
        ((30, 2), "euclidean", 0.1),
        ((30, 2), "sqeuclidean", 1e120),
        ((30, 3), "cityblock", 1e-200),
        ((30, 3), "cosine", 1),
        ((30, 2), "precomputed", 0.1),
        ((260, 1), "euclidean", 0.1),
    ],
)
def test_a_global_cut_joins_chains_of_steps(backend, rng, shape, metric, unit, decimals):
    X = rng.integers(1, 12, shape) * unit
    D = fx.pairwise_distances(X, metric=metric.replace("precomputed", "l2"))
    h = fx.cluster(
        D if metric == "precomputed" else X, metric=metric, method="global", decimals=decimals
    )
    for d in around(h.to_linkage(distances=True)[:, 2]):
        assert h.cut(distance=d).tolist() == renumbered(connected_components(d >= D)[1])
    assert np.isin(h.distances, D).all()
    for d, labels in zip(h.distances, h.labels, strict=True):
        assert_array_equal(h.cut(distance=d), labels)


@pytest.mark.parametrize("method", LINKAGES)
def test_any_linkage_matrix_is_cut_as_scipy_cuts_it(backend, rng, method):
    X = rng.integers(0, 7, (25, 3)) / 10
    Z = hierarchy.linkage(X, method)
    h = fx.Hierarchy.from_linkage(Z, decimals=1)
    lifted = np.maximum.accumulate(Z[:, 2])
    assert_array_equal(h.levels, np.union1d((1 - lifted / lifted[-1]).round(1), 1))
    assert_array_equal(h.to_linkage(distances=True), np.c_[Z[:, :2], lifted, Z[:, 3]])
    for d in around(Z[:, 2]):
        assert h.cut(distance=d).tolist() == renumbered(hierarchy.fcluster(Z, d, "distance"))
    for count in range(1, 26):
        assert h.cut(n_clusters=count).max() + 1 == count


@pytest.mark.parametrize("method", LINKAGES)
def test_cluster_takes_the_linkages(backend, rng, method):
    frame = pd.DataFrame(rng.random((12, 2)) * [1, 90], index=list("abcdefghijkl"))
    weights = rng.integers(1, 4, 12)
    h = fx.cluster(frame, method=method, scale="max", sample_weight=weights)
    Z = fx.linkage(frame / frame.max(), method, sample_weight=weights)
    expected = fx.Hierarchy.from_linkage(Z, frame.index)
    assert_allclose(h.distances, expected.distances)
    assert h.classes(n_clusters=4) == expected.classes(n_clusters=4)
    assert fx.cluster([[1]], method=method).levels.tolist() == [1]


def test_rows_out_of_order_are_taken_by_height(backend):
    x = np.array([[0], [3], [20], [21], [23.2]])
    Z = fx.fit_levels(fx.linkage(x, "complete"), pdist(x))
    h = fx.Hierarchy.from_linkage(Z, "abcde")
    assert fx.cut_tree(Z, n_clusters=3).tolist() == [0, 1, 2, 2, 2]
    assert h.classes(n_clusters=3) == h.classes(distance=2.8) == [["a"], ["b"], ["c", "d", "e"]]
    assert_allclose(squareform(1 - h.to_relation()) * h.distances[0], fx.cophenet(Z), rtol=1e-10)


def test_tiny_trees(backend):
    for Z, distances in (np.empty((0, 4)), [0]), ([[0, 1, 0, 2]], [0]), ([[0, 1, 3, 2]], [3, 0]):
        h = fx.Hierarchy.from_linkage(Z)
        assert h.distances.tolist() == distances
        assert not np.signbit(h.distances).any()
        assert not h.cut(distance=np.inf).any()


def test_the_table_shows_distances():
    assert repr(fx.cluster([[0], [1], [4]], method="global")).splitlines()[1:3] == [
        "  alpha  classes  distance  members",
        "  0.25         1  3         {0, 1, 2}",
    ]


def test_refusals():
    X = [[0], [1], [3]]
    assert fx.cluster(X).distances is None
    with pytest.raises(ValueError, match=r"'global'.*group_within"):
        fx.cluster(X).cut(distance=1)
    h = fx.cluster(X, method="global")
    for distance in -1, np.nan, "1":
        with pytest.raises(ValueError, match="distance must be a number from 0 up"):
            h.cut(distance=distance)
    with pytest.raises(ValueError, match="only one of"):
        h.classes(0.5, distance=1)
    with pytest.raises(ValueError, match="applies to the linkages"):
        fx.cluster(X, sample_weight=[1, 2, 3])
    with pytest.raises(ValueError, match="symmetric"):
        fx.cluster([[0, 1], [2, 0]], metric="precomputed", method="average")
    with pytest.raises(TypeError, match="from_linkage"):
        fx.Hierarchy(fx.linkage(X))
    with pytest.raises(ValueError, match="3 objects, but 2 names"):
        fx.Hierarchy.from_linkage(fx.linkage(X), "ab")
