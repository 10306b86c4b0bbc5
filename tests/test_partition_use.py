"""A `Partition`: its degrees, predictions, numbers, summary, pictures and files."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import fuzzyext as fx

CENTRES = np.array([[0, 0], [7, 0], [14, 0]])
X, TRUTH = make_blobs(450, centers=CENTRES, shuffle=False, random_state=0)
NEW, NEW_TRUTH = make_blobs(90, centers=CENTRES, shuffle=False, random_state=1)
FRAME = pd.DataFrame(X, [f"${i}$" for i in range(len(X))], ["x", "y"])
MIXED = FRAME.assign(kind=np.array(["a", "b", "b"])[TRUTH], y=FRAME.y.mask(np.arange(450) % 9 == 0))
CASES = {
    "rows": (X, NEW, {"scale": "max", "noise": True, "sample_weight": np.arange(450) % 3}),
    "frame": (FRAME, FRAME[::7] + 0.1, {"metric": "cosine"}),
    "mixed": (MIXED, MIXED[::7].assign(kind="c"), {"metric": "gower"}),
    "narrow": (np.tile(X, 20).astype(np.float32), np.tile(NEW, 20), {}),
    "sparse": (sparse.csr_array(X), sparse.csr_array(NEW), {}),
    "stored": (pdist(X), cdist(NEW, X), {"metric": "precomputed"}),
    "few": (X[::30], NEW, {}),
    "one": (X[:1], NEW, {}),
}


def saved(p):
    file = io.BytesIO()
    p.save(file)
    return file.getvalue()


@pytest.mark.parametrize("case", CASES)
def test_degrees_agree_with_labels_and_outlive_a_file(case):
    data, new, options = CASES[case]
    p = fx.partition(data, **options)
    for degrees, labels in (p.memberships(), p.labels), (p.memberships(new), p.predict(new)):
        assert degrees.shape == (len(labels), p.n_clusters)
        assert degrees.min() >= 0 and degrees.max() <= 1
        np.testing.assert_array_equal(degrees.argmax(axis=1)[labels >= 0], labels[labels >= 0])
    np.testing.assert_array_equal(p.memberships().max(axis=1), p.strength)
    assert p.labels[p.representatives].tolist() == list(range(p.n_clusters))
    for copy in fx.Partition.load(io.BytesIO(saved(p))), pickle.loads(pickle.dumps(p)):
        assert repr(copy) == repr(p) and copy.classes() == p.classes()
        np.testing.assert_array_equal(copy.memberships(), p.memberships())
        np.testing.assert_array_equal(copy.memberships(new), p.memberships(new))
        np.testing.assert_array_equal(copy.hierarchy.to_linkage(), p.hierarchy.to_linkage())


def test_degrees_fall_with_distance(backend):
    p = fx.partition(X)
    at_centre, between, far = p.memberships([[0, 0], [3.5, 0], [0, 40]])
    assert at_centre[0] > 0.9 and 0.1 > at_centre[1] > at_centre[2]
    assert between[:2].max() < 3 * between[:2].min() and between.max() < 0.5
    assert far.max() < 0.01
    assert np.abs(X[p.representatives] - CENTRES).max() < 1


@pytest.mark.parametrize(("n", "features"), [(50, 4), (200, 10), (2000, 10)])
def test_representatives_are_central(n, features):
    data, _ = make_blobs([n] * 4, features, random_state=3)
    p = fx.partition(data, 4)
    for label, row in enumerate(p.representatives):
        offsets = np.linalg.norm(data - data[p.labels == label].mean(axis=0), axis=1)
        assert offsets[row] < np.quantile(offsets[p.labels == label], 0.3)


def test_stored_distances_give_the_same_degrees():
    expected = fx.partition(X).memberships()
    for distances in pdist(X), cdist(X, X):
        p = fx.partition(distances, metric="precomputed")
        distances[...] = 0
        np.testing.assert_allclose(p.memberships(), expected)


def test_strength_ranks_noise_and_strays_get_no_class(rng):
    background = rng.uniform([-15, -20], [30, 20], (40, 2))
    data = np.vstack([X, background[cdist(background, CENTRES).min(axis=1) > 4]])
    is_noise = np.arange(len(data)) >= len(X)
    p, plain = fx.partition(data, 3, noise=True), fx.partition(data, 3)
    assert roc_auc_score(is_noise, -p.strength) > 0.99
    assert (p.labels[is_noise] < 0).mean() > 0.9 > 0.05 > (p.labels[~is_noise] < 0).mean()
    assert p.strength[p.labels < 0].max() < 0.5 and plain.labels.min() == 0
    assert p.predict([[0, 0], [0, 99]]).tolist() == [0, -1]
    assert sum(map(len, p.classes())) == (p.labels >= 0).sum()


def test_predict_uses_its_own_copy_and_repeats_the_fit(backend):
    data = X.copy()
    p = fx.partition(data, 5)
    data[:] = 0
    np.testing.assert_array_equal(p.predict(X), p.labels)
    assert adjusted_rand_score(NEW_TRUTH, fx.partition(X).predict(NEW)) == 1
    with pytest.raises(ValueError, match="3 columns, but needs 2"):
        p.predict([[0, 0, 0]])


def test_classes_keep_their_numbers_and_no_number_returns(rng):
    first = fx.partition(X)
    blob = rng.normal(size=(100, 2))
    second = fx.partition(np.vstack([np.add(blob, [0, 30]), X[:149:-1] + 0.3]), like=first)
    assert pd.unique(second.labels).tolist() == [3, 2, 1]
    assert second.numbers.tolist() == second.labels[second.representatives].tolist() == [1, 2, 3]
    assert second.predict([[0, 30]]).tolist() == [3]
    third = fx.partition(X[150:], like=second)
    assert fx.partition(X, like=third).labels[[0, 150, 300]].tolist() == [4, 1, 2]
    with pytest.raises(TypeError, match="must be a Partition"):
        fx.partition(X, like=first.labels)


def test_stored_distances_carry_on_by_name():
    D = pd.DataFrame(cdist(X, X), FRAME.index, FRAME.index)
    first = fx.partition(D, metric="precomputed")
    second = fx.partition(D.iloc[::-1, ::-1], metric="precomputed", like=first)
    np.testing.assert_array_equal(second.labels, first.labels[::-1])


def test_summary_names_what_sets_a_class_apart():
    p = fx.partition(FRAME + 1.7e9)
    left, middle, right = p.summary()
    rest = FRAME.x[p.labels != 0].mean()
    contrast = (FRAME.x[p.labels == 0].mean() - rest) / FRAME.x.std(ddof=0)
    assert left.features == [("x", pytest.approx(contrast))] and not middle.features
    assert (right.size, right.representative) == (150, FRAME.index[p.representatives[2]])
    assert pd.DataFrame(p.summary())["size"].sum() == 450
    assert "x -1.8" in str(p.summary())
    assert fx.partition(MIXED, 2, metric="gower").summary()[0].features[0].feature == "kind=a"
    assert "&lt;b&gt;" in p.with_names(["<b>"] * 450)._repr_html_()


def test_pictures_name_the_representatives():
    p = fx.partition(FRAME)
    leaves = [text.get_text().split()[0] for text in p.plot(max_leaves=3).get_yticklabels()]
    assert sorted(leaves) == sorted(p.names[p.representatives])
    for each in p, fx.partition(sparse.csr_array(np.tile(X, 3))):
        ax = each.plot_map()
        assert len(ax.texts) == 3 and not ax.texts[0].get_parse_math()
    pyplot.close("all")


def test_it_is_immutable():
    p = fx.partition(X)
    with pytest.raises(AttributeError, match="immutable"):
        p.labels = None
    for array in p.labels, p.strength, p.representatives:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_a_function_is_pickled_but_not_saved(tmp_path):
    from scipy.spatial.distance import cityblock

    p = fx.partition(X[::10], metric=cityblock)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(p)).predict(NEW), p.predict(NEW))
    with pytest.raises(ValueError, match="use pickle"):
        p.save(tmp_path / "classes.npz")
    assert not list(tmp_path.iterdir())


def test_a_file_of_version_1_opens():
    p = fx.Partition.load(Path(__file__).parent / "data/partition_v1.npz")
    assert [each.size for each in p.summary()] == [15, 15, 15]
    assert p.predict(pd.DataFrame(CENTRES, columns=["x", "y"])).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "key", ["classes", "voters", "representatives", "numbers", "rows", "fences"]
)
def test_a_damaged_file_is_refused(key):
    arrays = dict(np.load(io.BytesIO(saved(fx.partition(X)))))
    for damaged in (
        arrays[key][:-1] if key != "voters" else arrays[key][:1],
        arrays[key][::-1, None],
    ):
        file = io.BytesIO()
        np.savez(file, **arrays | {key: damaged})
        with pytest.raises(ValueError, match="as a saved Partition"):
            fx.Partition.load(io.BytesIO(file.getvalue()))


def test_one_way_distances_give_the_same_degrees_when_passed_again(rng):
    D = cdist(X, X) * rng.uniform(1, 1.2, (len(X), len(X)))
    p = fx.partition(D, metric="precomputed")
    np.testing.assert_allclose(p.memberships(), p.memberships(D))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_huge_new_row_does_not_change_the_classes_of_the_others(backend, form):
    p, new = fx.partition(form(X[::5])), X[1::50]
    together = form(np.vstack([new, [1e300, 1e300], [1e200, 0]]))
    np.testing.assert_array_equal(p.predict(together)[:-2], p.predict(form(new)))
    np.testing.assert_allclose(p.memberships(together)[:-2], p.memberships(form(new)))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("unit", [2.0**-700, 2.0**700])
def test_units_change_neither_the_summary_nor_the_map(form, unit):
    rows = np.column_stack([X, X[:, 1]])
    plain, scaled = fx.partition(form(rows)), fx.partition(form(rows * unit))
    assert str(scaled.summary()) == str(plain.summary())
    expected, found = (p.plot_map().collections[0].get_offsets() for p in (plain, scaled))
    pyplot.close("all")
    np.testing.assert_allclose(found / unit, expected)
