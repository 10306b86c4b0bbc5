"""Cuts, names, suggestions and summaries, against their definitions on the relation."""

import pickle
import pickletools
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster.hierarchy import cophenet, is_valid_linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.metrics import calinski_harabasz_score

import fuzzyext as fx
from fuzzyext._model.merges import Merges

LINE = [[0.0], [1.0], [3.0]]


def samples(rng, count=12):
    """Small sets, every other one full of ties and duplicates."""
    for i in range(count):
        shape = rng.integers(2, 35), 2
        yield rng.integers(0, 6, shape).astype(float) if i % 2 else rng.normal(size=shape)


def by_definition(relation, alpha, min_size=1):
    together = relation >= alpha
    numbers = {}
    return [
        numbers.setdefault(row.argmax(), len(numbers)) if row.sum() >= min_size else -1
        for row in together
    ]


def chain(n):
    """The deepest tree: each object leaves at a level of its own."""
    before = np.arange(-1, n - 1, dtype=np.int32)
    return fx.Hierarchy(Merges(before.clip(0), before, np.linspace(0, 1, n)))


@pytest.mark.usefixtures("backend")
class TestCut:
    @pytest.mark.parametrize("min_size", [1, 2])
    def test_by_alpha(self, rng, min_size):
        for X in samples(rng):
            h = fx.cluster(X)
            relation = h.to_relation()
            for alpha in [-1, *h.levels, *np.nextafter(h.levels, 1)]:
                expected = by_definition(relation, alpha, min_size)
                assert h.cut(alpha, min_size=min_size).tolist() == expected

    @pytest.mark.parametrize("min_size", [1, 2, 4])
    def test_by_count(self, rng, min_size):
        for X in (X for X in samples(rng) if len(X) >= min_size):
            h = fx.cluster(X)
            cuts = [by_definition(h.to_relation(), alpha, min_size) for alpha in h.levels]
            for k in range(1, len(X) + 1):
                expected = next((cut for cut in cuts if max(cut) + 1 >= k), max(cuts, key=max))
                with warnings.catch_warnings(record=True, action="always") as caught:
                    assert h.cut(n_clusters=k, min_size=min_size).tolist() == expected
                assert len(caught) == (max(expected) + 1 != k)

    def test_the_tie_warning_points_at_the_caller(self):
        with pytest.warns(UserWarning, match="asked for 2 classes but got 3: tied") as caught:
            fx.cluster([[0], [1], [2]], method="global").classes(n_clusters=2)
        assert caught[0].filename == __file__

    def test_linkage_has_the_same_tree_distances(self, rng):
        for X in samples(rng):
            h = fx.cluster(X)
            assert is_valid_linkage(h.to_linkage())
            np.testing.assert_array_equal(squareform(cophenet(h.to_linkage())), 1 - h.to_relation())

    def test_a_deep_tree_needs_no_recursion(self):
        h = pickle.loads(pickle.dumps(chain(5000)))
        assert np.bincount(h.cut(n_clusters=3)).tolist() == [1, 1, 4998]
        assert h.to_linkage()[-1, 3] == 5000


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({}, "give alpha or n_clusters"),
        ({"alpha": 0.5, "n_clusters": 2}, "not both"),
        ({"alpha": np.nan}, "from 0 to 1"),
        ({"alpha": "0.5"}, "from 0 to 1"),
        ({"alpha": 3}, "given as n_clusters"),
        ({"n_clusters": 0}, "from 1 to 3"),
        ({"n_clusters": 4}, "from 1 to 3"),
        ({"n_clusters": 1.5}, "whole number"),
        ({"alpha": 0.5, "min_size": 0}, "min_size must be"),
        ({"alpha": 0.5, "min_size": "big"}, "min_size must be"),
    ],
)
def test_bad_cuts(request_, message):
    with pytest.raises(ValueError, match=message):
        fx.cluster(LINE).cut(**request_)


def test_the_automatic_size_is_the_root_of_n(rng):
    h = fx.cluster(rng.normal(size=(50, 2)))
    np.testing.assert_array_equal(h.cut(0.9, min_size="auto"), h.cut(0.9, min_size=7))


@pytest.mark.usefixtures("backend")
class TestSuggest:
    def test_published_largest_gap(self):
        # Viattchenin, A Heuristic Approach to Possibilistic Clustering (2013).
        x = [60, 65, 70, 55, 50, 60, 60, 140, 145, 150, 135, 130, 140, 140, 100, 100]
        y = [150] * 5 + [145, 155] + [150] * 5 + [145, 155, 150, 200]
        X = np.column_stack([x, y]) / [150, 200]
        h = fx.cluster_relation(1 - cdist(X, X, "sqeuclidean") / 2)
        assert h.suggest() == pytest.approx(0.99944, abs=5e-6)
        assert np.bincount(h.cut(h.suggest())).tolist() == [7, 7, 1, 1]

    def test_gap_by_definition(self, rng):
        for h in map(fx.cluster, samples(rng)):
            gaps = np.diff(h.levels[:-1]).round(14)
            assert h.suggest() == (h.levels[gaps.argmax() + 1] if gaps.size else 1)

    def test_min_size_looks_past_an_outlier(self):
        h = fx.cluster(np.array([0, 1, 2, 10, 11, 12, 100.0])[:, None], method="global")
        assert h.classes(h.suggest(max_clusters=2)) == [[0, 1, 2, 3, 4, 5], [6]]
        assert h.classes(h.suggest(min_size=2), min_size=2) == [[0, 1, 2], [3, 4, 5]]

    @pytest.mark.parametrize("min_size", [1, 3])
    def test_f_is_scikit_learns_score(self, rng, min_size):
        for _ in range(10):
            X = rng.normal(size=(50, 3)) + 4 * rng.integers(0, 2, (50, 3))
            h = fx.cluster(X)
            scores, most = {}, 1
            for alpha in h.levels:
                labels = h.cut(alpha, min_size=min_size)
                if most <= labels.max() < 12:
                    most, kept = labels.max() + 1, labels >= 0
                    scores[alpha] = calinski_harabasz_score(X[kept], labels[kept])
            best = max(scores, key=scores.get)
            for rows in X, X + 1e9, X * 1e200:
                assert h.suggest("f", rows, min_size=min_size, max_clusters=12) == best

    @pytest.mark.parametrize("X", [[[1]], [[1], [1]], [[0], [1]], [[0], [0], [1], [1]]])
    def test_tiny_input(self, X):
        h = fx.cluster(X)
        assert h.suggest() == h.suggest("f", X) == 1

    def test_f_needs_the_right_rows(self):
        with pytest.raises(ValueError, match="needs the observations"):
            fx.cluster(LINE).suggest("f")
        with pytest.raises(ValueError, match="X has 2 rows"):
            fx.cluster(LINE).suggest("f", LINE[:2])
        with pytest.raises(ValueError, match="row 1, column 0"):
            fx.cluster(LINE).suggest("f", [[0], [np.nan], [1]])


class TestNames:
    def test_from_an_index(self):
        h = fx.cluster(pd.DataFrame(LINE, index=["a", "b", "c"]))
        assert h.classes(0.5) == [["a", "b"], ["c"]]
        assert h.classes(0.5, min_size=2) == [["a", "b"]]
        assert h.classes(1, min_size=2) == []

    def test_from_a_polars_column(self):
        frame = pl.DataFrame({"name": ["a", "b", "c"], "x": [0, 1, 3]})
        h = fx.cluster(frame.drop("name"))
        assert h.classes(0.5) == [[0, 1], [2]]
        assert h.with_names(frame["name"]).classes(0.5) == [["a", "b"], ["c"]]
        with pytest.raises(ValueError, match="there are 3 objects"):
            h.with_names("ab")

    @pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
    def test_a_text_column_is_named(self, frame):
        with pytest.raises(TypeError, match="'city'"):
            fx.cluster(frame({"x": [1, 2], "city": ["Oslo", "Rome"]}))


def test_a_printed_level_gives_its_classes(rng):
    h = fx.cluster(rng.normal(size=(200, 2)), decimals=None)
    rows = [line[1:].split() for line in repr(h).splitlines()[2:] if line.strip() != "..."]
    assert 10 < len(rows) < 15
    for alpha, classes, *_ in rows:
        assert h.cut(float(alpha)).max() + 1 == int(classes)


def test_names_stay_text_in_summaries():
    h = fx.cluster(LINE).with_names(["<b>", "a\x1b[2J", "c"])
    assert "* 0.5          2  {<b>, a\\x1b[2J} {c}" in repr(h)
    assert "{&lt;b&gt;, a" in h._repr_html_()


def test_is_immutable_and_pickles_as_arrays():
    pickled = pickle.dumps(fx.cluster(LINE).with_names("abc"))
    words = {word for _, word, _ in pickletools.genops(pickled) if isinstance(word, str)}
    assert {word for word in words if word.startswith("fuzzyext")} == {"fuzzyext"}
    h = pickle.loads(pickled)
    assert h.classes(0.5) == [["a", "b"], ["c"]]
    for array in h.levels, h.n_clusters, h.names:
        assert not array.flags.writeable
    with pytest.raises(AttributeError, match="immutable"):
        h.extra = 1
