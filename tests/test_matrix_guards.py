"""Matrices that are noisy, half filled or sparse, at every call that takes one."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from entry_points import CALLS, OF_DISTANCES, input_for, outcome
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import fuzzyext as fx

GUARDED = ["cluster", "similarity-linear", "linkage-ward", "estimator"]


def by_products(X):
    """As libraries compute them, from |x|² + |y|² - 2xy."""
    squares = (X * X).sum(axis=1)
    return np.sqrt(np.abs(squares[:, None] + squares - 2 * X @ X.T))


def widened_cosines(X):
    unit = np.float32(X / np.linalg.norm(X, axis=1, keepdims=True))
    return (unit @ unit.T).astype(float)


@pytest.fixture(params=["euclidean", "cosine"])
def noisy(request, rng):
    X = rng.normal(3, 1, (12, 9))
    X[1] = X[0]
    D = by_products(X) if request.param == "euclidean" else 1 - widened_cosines(X)
    assert np.abs(D.diagonal()).max() > 1e-9 * D.max()
    return D, cdist(X, X, request.param)


@pytest.mark.parametrize("name", GUARDED)
def test_noisy_distances_are_not_observations(noisy, name):
    with pytest.raises(ValueError, match="looks like a distance matrix"):
        CALLS[name](noisy[0])


@pytest.mark.parametrize("name", ["cluster-D", "similarity-D", "linkage-D", "tree_loss"])
def test_noisy_distances_are_accepted(noisy, name):
    assert_allclose(*(outcome(CALLS[name](D)) for D in noisy), atol=1e-4)


def test_widened_similarities(rng):
    R = widened_cosines(rng.normal(size=(12, 9)))
    assert (R.diagonal() != 1).any()
    assert fx.cluster_relation(R).n_clusters[-1] == 12
    with pytest.raises(ValueError, match="looks like a similarity matrix"):
        fx.cluster(R)


@pytest.mark.parametrize("name", [*GUARDED, *OF_DISTANCES])
@pytest.mark.parametrize(("half", "side"), [(np.tril, "upper"), (np.triu, "lower")])
def test_half_a_distance_matrix(name, half, side):
    with pytest.raises(ValueError, match=rf"{side} triangle is all zero.* \+ \w\.T"):
        CALLS[name](half(input_for("cluster-D")))


def test_a_thermometer_code_is_observations():
    assert fx.cluster(np.tri(5, k=-1)).n_objects == 5


@pytest.mark.parametrize("name", ["cluster-D", "similarity-D", "linkage-D", "fit_tree"])
def test_sparse_distances(name):
    D = scipy.sparse.csr_array(([1.0, 9.0, 2.0], ([0, 1, 2], [1, 2, 3])), (5, 5))
    with pytest.raises(TypeError, match="not at distance 0") as error:
        CALLS[name](D)
    assert "R.data = 1 - R.data / (2 * R.data.max())" in str(error.value)
    D.data = 1 - D.data / (2 * D.data.max())
    h = fx.cluster_relation(D, method="unilateral")
    assert [h.cut(n_clusters=k).tolist() for k in (2, 3)] == [[0, 0, 0, 0, 1], [0, 0, 1, 1, 2]]


@pytest.mark.parametrize("form", [np.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("method", ["mutual", "reciprocal"])
def test_edges_that_are_listed_once(backend, form, method):
    R = form([[1, 0.9, 0], [0, 1, 0], [0, 0.4, 1]])
    with pytest.warns(UserWarning, match="unilateral") as caught:
        assert fx.cluster_relation(R, method=method).levels.tolist() == [0, 1]
    assert caught[0].filename == __file__
    assert fx.cluster_relation(R, method="unilateral").levels.tolist() == [0.4, 0.9, 1]
    assert fx.cluster_relation(form(np.eye(3)), method=method).levels.tolist() == [0, 1]


@pytest.mark.parametrize("name", ["cluster", "pairwise", "linkage-ward", "estimator"])
@pytest.mark.parametrize("header", ["rows", "iter_rows", "tocoo", "to_frame", "_mask"])
def test_a_column_named_like_a_method(name, header):
    X = input_for(name)
    frame = pd.DataFrame(X, columns=[header, "b", "c"])
    assert_array_equal(outcome(CALLS[name](frame)), outcome(CALLS[name](X)))
