"""The classes that `partition` finds, and what they do not depend on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits, load_iris, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as agreement

import fuzzyext as fx
from fuzzyext.partitioning import _merging

CENTRES = [[0, 0], [6, 0], [0, 7], [30, 30]]
BLOBS, TRUTH = make_blobs([200, 120, 80, 40], centers=CENTRES, random_state=0)


def assert_same(found, expected):
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_array_equal(found.representatives, expected.representatives)
    np.testing.assert_allclose(found.strength, expected.strength, rtol=1e-9)


@pytest.mark.parametrize(
    ("X", "truth", "least"),
    [
        (BLOBS, TRUTH, 0.97),
        (*make_moons(600, noise=0.07, random_state=1), 0.99),
        (*make_circles(600, noise=0.05, factor=0.5, random_state=1), 0.99),
        (*make_blobs(1500, 40, centers=25, random_state=1), 0.99),
        (*make_blobs(48, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=1), 0.99),
        (*load_digits(return_X_y=True), 0.8),
    ],
    ids=["blobs", "moons", "rings", "wide", "small", "digits"],
)
def test_finds_known_classes_with_and_without_their_number(X, truth, least):
    assert agreement(truth, fx.partition(X).labels) > least
    assert agreement(truth, fx.partition(X, truth.max() + 1).labels) > least


def test_parts_the_irises():
    X, species = load_iris(return_X_y=True)
    assert agreement(species, fx.partition(X, 3).labels) > 0.75


@pytest.mark.parametrize("features", [2, 3, 10, 30])
def test_one_cloud_is_one_class(rng, features):
    clouds = [
        draw(size=(n, features)) for draw in (rng.normal, rng.uniform) for n in [400, 2000] * 5
    ]
    assert sum(fx.partition(X).n_clusters == 1 for X in clouds) >= 18


def test_a_neck_parts_two_discs_of_even_density(rng):
    X = rng.uniform([-1.99, -1], [1.99, 1], (4000, 2))
    X = X[np.hypot(np.abs(X[:, 0]) - 0.995, X[:, 1]) < 1]
    assert agreement(X[:, 0] > 0, fx.partition(X).labels) > 0.98


def test_many_objects_merge_at_once_on_any_number_of_threads(rng):
    truth = rng.integers(9, size=60_000)
    X = rng.normal(size=(len(truth), 2)) + 5.5 * np.column_stack(divmod(truth, 3))
    alone, together = (fx.partition(X, n_jobs=n_jobs) for n_jobs in (1, 5))
    assert agreement(truth, alone.labels) > 0.96
    np.testing.assert_array_equal(together.labels, alone.labels)
    np.testing.assert_array_equal(together.strength, alone.strength)
    assert fx.partition(X, 40_000).n_clusters == 40_000


@settings(max_examples=25)
@given(
    st.integers(0, 2**31),
    st.integers(1, 130),
    st.sampled_from([None, 1, 2, 5, 25]),
    st.sampled_from([0.3, 1, 1e6]),
    st.booleans(),
)
def test_back_ends_agree_and_counts_are_exact_under_ties(
    using, monkeypatch, seed, n, count, fineness, at_once
):
    monkeypatch.setattr(_merging, "_MANY", 8 if at_once else 1000)
    rng = np.random.default_rng(seed)
    X = np.round((rng.normal(size=(n, 3)) * 2 + rng.integers(3, size=(n, 1)) * 6) * fineness)
    count = count and min(count, n)
    found = fx.partition(X, count, metric="cityblock")
    with using("python"):
        expected = fx.partition(X, count, metric="cityblock")
    assert_same(found, expected)
    np.testing.assert_array_equal(found.hierarchy.to_linkage(), expected.hierarchy.to_linkage())
    distinct, twins = np.unique(X, axis=0, return_inverse=True)
    assert found.n_clusters == (min(count, len(distinct)) if count else found.labels.max() + 1)
    assert pd.unique(found.labels).tolist() == list(range(found.n_clusters))
    assert len(set(zip(twins.ravel(), found.labels, strict=True))) == len(distinct)
    if len(distinct) > 30:
        np.testing.assert_array_equal(found.hierarchy.cut(0.5), found.labels)


@pytest.mark.parametrize("count", [None, 2, 7])
class TestInvariance:
    def test_row_order(self, rng, count):
        order = rng.permutation(len(BLOBS))
        shuffled, plain = fx.partition(BLOBS[order], count), fx.partition(BLOBS, count)
        assert agreement(shuffled.labels, plain.labels[order]) == 1
        np.testing.assert_allclose(shuffled.strength, plain.strength[order], rtol=1e-9)
        assert set(order[shuffled.representatives]) == set(plain.representatives)

    @pytest.mark.parametrize("unit", [1e-200, 0.1, 2.54, 1e200])
    def test_units_even_with_decimal_ties(self, count, unit):
        for X in BLOBS, load_iris().data:
            assert_same(fx.partition(X * unit, count), fx.partition(X, count))

    def test_the_form_of_the_distances(self, count):
        plain = fx.partition(BLOBS, count)
        for X, metric in [
            (cdist(BLOBS, BLOBS), "precomputed"),
            (pdist(BLOBS), "precomputed"),
            (BLOBS, "sqeuclidean"),
            (sparse.csr_array(BLOBS), None),
        ]:
            assert_same(fx.partition(X, count, metric=metric), plain)

    def test_a_function(self, count):
        found = fx.partition(BLOBS[:90], count, metric=lambda a, b: np.abs(a - b).sum())
        assert_same(found, fx.partition(BLOBS[:90], count, metric="cityblock"))

    @pytest.mark.parametrize("n", [25, 440])
    def test_a_whole_weight_is_that_many_copies(self, rng, count, n):
        X, weights = BLOBS[:n], rng.integers(4, size=n)
        weighted = fx.partition(X, count, sample_weight=weights)
        copied = fx.partition(X.repeat(weights, axis=0), count)
        assert agreement(weighted.labels.repeat(weights), copied.labels) == 1
        np.testing.assert_allclose(weighted.strength.repeat(weights), copied.strength)
        assert agreement(weighted.labels, copied.predict(X)) == 1
        stored = fx.partition(pdist(X), count, metric="precomputed", sample_weight=weights)
        assert_same(stored, weighted)


def test_rounded_values_have_their_density_in_their_copies(rng):
    truth = rng.integers(2, size=40_000)
    X = np.round(3 * (rng.normal(size=(len(truth), 2)) + 5 * truth[:, None] * [1, 0]))
    assert agreement(truth, fx.partition(X).labels) > 0.95


def test_many_copies_of_a_far_row_are_a_class():
    labels = fx.partition(np.vstack([BLOBS, np.full((300, 2), -40)])).labels
    assert agreement(np.append(TRUTH, [9] * 300), labels) > 0.98


def test_the_nearer_of_unconnected_classes_merge_first():
    X, truth = make_blobs([300, 300, 60], centers=[[0, 0], [15, 0], [900, 0]], random_state=0)
    assert agreement(truth == 2, fx.partition(X, 2).labels) == 1


@pytest.mark.usefixtures("backend")
class TestFewObjects:
    def test_they_get_the_papers_level(self, rng):
        for n in 1, 2, 3, 12, 30:
            X = rng.normal(size=(n, 2))
            h = fx.cluster(X)
            np.testing.assert_array_equal(fx.partition(X).labels, h.cut(h.suggest()))
            np.testing.assert_allclose(fx.partition(X).hierarchy.to_relation(), h.to_relation())
            count = min(n, 4)
            np.testing.assert_array_equal(fx.partition(X, count).labels, h.cut(n_clusters=count))

    def test_tied_splits_skip_no_count(self):
        assert [fx.partition([[0], [1], [2], [3]], k).n_clusters for k in (2, 3)] == [2, 3]

    def test_small_classes_join_the_nearest(self):
        X = [[0], [1], [2], [10], [11], [12], [40]]
        for count in None, 2:
            assert fx.partition(X, count, min_size=2).labels.tolist() == [0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(("count", "size", "expected"), [(None, 41, 3), (None, 40, 4), (5, 50, 5)])
def test_no_class_is_below_min_size(count, size, expected, noise):
    labels = fx.partition(BLOBS, count, min_size=size, noise=noise).labels
    sizes = np.bincount(labels[labels >= 0])
    assert len(sizes) == expected and sizes.min() >= size
    halves = np.full(len(BLOBS), 0.5)
    light = fx.partition(BLOBS, count, min_size=size / 2, noise=noise, sample_weight=halves)
    np.testing.assert_array_equal(light.labels, labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "from 1 to 440"),
        ({"n_clusters": 441}, "from 1 to 440"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"min_size": 441}, "from 1 to 440"),
        ({"n_clusters": 3, "min_size": 200}, "min_size is too large"),
        ({"noise": "no"}, "True or False"),
        ({"sample_weight": np.zeros(440)}, "all zero"),
        ({"sample_weight": -np.ones(440)}, "not negative"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        fx.partition(BLOBS, **options)


def test_heaps_of_copies_are_classes_unless_some_lie_close(backend):
    corners = np.array([[1, 2, 7], [5, 1, 1], [1, 9, 1.0]])
    assert fx.partition(np.tile(corners, (30, 1))).labels.tolist() == [0, 1, 2] * 30
    assert fx.partition(corners, sample_weight=[30, 30, 30]).n_clusters == 3
    towns = np.vstack([corners, corners + 0.1])
    assert fx.partition(towns, sample_weight=[1000] * 6).labels.tolist() == [0, 1, 2] * 2
