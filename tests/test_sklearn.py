"""The scikit-learn estimator."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import fuzzyext as fx
from fuzzyext.sklearn import FuzzyEquivalenceClustering

MODES = [{}, {"n_clusters": 3}, {"metric": "precomputed"}, {"n_clusters": 3, "method": "ward"}]
MODES += [{"min_size": 1}]


def out_of_reach(estimator):
    reason = "it shuffles the rows, and classes are numbered in order of first appearance"
    checks = {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }
    if estimator.metric == "precomputed":
        checks["check_clustering"] = "it passes coordinates as distances"
    return checks


@parametrize_with_checks(
    [FuzzyEquivalenceClustering(**mode) for mode in MODES], expected_failed_checks=out_of_reach
)
def test_conventions(estimator, check):
    check(estimator)


def test_cuts_its_hierarchy(backend, rng):
    X = rng.normal(size=(40, 2))
    h = fx.cluster(X, method="global", scale="range")
    for options in {}, {"alpha": 0.9}, {"n_clusters": 3, "min_size": 2}:
        model = FuzzyEquivalenceClustering(method="global", scale="range", **options).fit(X)
        np.testing.assert_array_equal(model.labels_, h.cut(**(options or {"alpha": h.suggest()})))
        np.testing.assert_array_equal(model.levels_, h.levels)
        np.testing.assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize(
    "metric", ["cityblock", "cosine", "precomputed", lambda a, b: abs(a - b).max()]
)
def test_small_classes_and_new_points_go_to_the_nearest(backend, rng, metric):
    X, new = rng.normal(size=(50, 3)), rng.normal(size=(20, 3))
    measure = "euclidean" if metric == "precomputed" else metric
    within, across = cdist(X, X, measure), cdist(new, X, measure)
    if metric == "precomputed":
        X, new = within, across
    model = FuzzyEquivalenceClustering(4, min_size=3, metric=metric)
    cores = model.fit_predict(X)
    assert (cores < 0).any()
    expected = cores[cores >= 0][within[:, cores >= 0].argmin(axis=1)]
    labels = model.set_params(small="nearest").fit_predict(X)
    np.testing.assert_array_equal(labels, pd.factorize(expected)[0])
    np.testing.assert_array_equal(model.predict(new), labels[across.argmin(axis=1)])


def test_predict_uses_the_fitted_scaling_and_its_own_copy():
    X = np.array([[0, 0], [1, 1000.0]])
    scaled, plain = (FuzzyEquivalenceClustering(2, scale=s).fit(X) for s in ("minmax", None))
    X[:] = X[::-1]
    assert scaled.predict([[1, 300]]).tolist() == [1]
    assert plain.predict([[1, 300]]).tolist() == [0]


@pytest.mark.parametrize(
    ("X", "truth"),
    [
        make_moons(400, noise=0.1, random_state=1),
        make_blobs([300, 60, 40], centers=[[0, 0], [6, 0], [0, 7]], random_state=0),
    ],
)
def test_cures_chaining_in_a_pipeline(X, truth):
    X = np.vstack([X, X.mean(axis=0) + X.std(axis=0) * [[5, 0], [0, -5]]])  # two strays
    plain, cured = (
        make_pipeline(StandardScaler(), FuzzyEquivalenceClustering(truth.max() + 1, **options))
        for options in ({"min_size": 1}, {})
    )
    assert adjusted_rand_score(truth, plain.fit_predict(X)[:-2]) < 0.7
    assert adjusted_rand_score(truth, cured.fit_predict(X)[:-2]) > 0.95


@pytest.mark.parametrize("count", [None, 4])
def test_by_default_it_gives_the_partition_and_its_degrees(count):
    X = make_blobs(300, random_state=8)[0]
    model, p = FuzzyEquivalenceClustering(count).fit(X), fx.partition(X, count)
    np.testing.assert_array_equal(model.labels_, p.labels)
    np.testing.assert_array_equal(model.strength_, p.strength)
    np.testing.assert_array_equal(model.memberships(X + 1), p.memberships(X + 1))
    assert FuzzyEquivalenceClustering(count, small="noise").fit(X).predict([[99, 99]]) == -1
    cut = FuzzyEquivalenceClustering(count, min_size=1).fit(X)
    assert not hasattr(cut, "strength_") and not hasattr(cut, "memberships")


@pytest.mark.parametrize("options", [{}, {"min_size": 1}])
def test_new_options_wait_for_the_next_fit(options):
    model = FuzzyEquivalenceClustering(2, **options).fit([[1, 0], [10, 10]])
    assert model.set_params(metric="cosine").predict([[1, 1]]).tolist() == [0]
    assert model.set_params(metric="precomputed").predict([[-1, 1]]).tolist() == [0]


@pytest.mark.parametrize("method", [None, "mutual", "ward"])
def test_weights_are_copies(rng, method):
    X, weights = rng.normal(size=(60, 2)), rng.integers(3, size=60)
    weighted = FuzzyEquivalenceClustering(4, method=method).fit(X, sample_weight=weights)
    copied = FuzzyEquivalenceClustering(4, method=method).fit(X.repeat(weights, axis=0))
    assert adjusted_rand_score(weighted.labels_.repeat(weights), copied.labels_) == 1
    assert adjusted_rand_score(weighted.labels_, copied.predict(X)) == 1


def test_a_series_is_one_feature():
    values = pd.Series([0, 1, 9, 10], name="x")
    assert FuzzyEquivalenceClustering().fit(values).predict(values + 1).tolist() == [0, 0, 1, 1]


def test_frames_keep_their_names():
    frame = pd.DataFrame({"x": [0, 1, 9], "y": [0, 0, 1]}, index=["a", "b", "c"])
    model = FuzzyEquivalenceClustering(2).fit(frame)
    assert model.hierarchy_.classes(n_clusters=2) == [["a", "b"], ["c"]]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["y", "x"]])
    with pytest.raises(TypeError, match="'city'"):
        model.fit(frame.assign(city="Oslo"))


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"small": "drop"}, [[0], [1]], "small must be one of"),
        ({"n_clusters": 3}, [[0], [1]], "from 1 to 2"),
        ({"alpha": 1, "min_size": 2, "small": "nearest"}, [[0], [1]], "above the size of every"),
        ({}, [[0], [np.nan]], "row 1, column 0"),
        ({}, np.ma.masked_equal([[0], [1]], 1), "masked"),
        ({}, [[0, 1, 2], [1, 0, 3], [2, 3, 0]], "looks like a distance matrix"),
    ],
)
def test_refusals(options, X, message):
    with pytest.raises(ValueError, match=message):
        FuzzyEquivalenceClustering(**options).fit(X)
