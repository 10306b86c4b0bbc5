"""Gower's distance on mixed tables with gaps."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components

import fuzzyext as fx
from fuzzyext import _backend
from fuzzyext._input.objects import read_objects
from fuzzyext._input.recipe import Recipe
from fuzzyext._runtime.call import Call


def gower(X, Y=None):
    return fx.pairwise_distances(X, Y, metric="gower")


def mixed_rows(rng, n, gaps):
    columns = [
        rng.integers(0, 9, n).tolist(),
        rng.normal(1e3, 5, n).round(1).tolist(),
        rng.choice(["red", "green", "blue", "7"], n).tolist(),
        (rng.random(n) < 0.3).tolist(),
        [4.5] * n,
    ]
    return [
        [None if place and rng.random() < gaps else cell for place, cell in enumerate(row)]
        for row in zip(*columns, strict=True)
    ]


def by_definition(rows):
    def term(k, a, b):
        if isinstance(a, str | bool) or a == b:
            return a != b
        return abs(a - b) / spans[k]

    spans = [np.ptp([row[k] for row in rows if row[k] is not None]) for k in range(2)]
    pairs = [[list(enumerate(zip(x, y, strict=True))) for y in rows] for x in rows]
    return [
        [np.mean([term(k, *two) for k, two in pair if None not in two]) for pair in line]
        for line in pairs
    ]


FORMS = {
    "list": list,
    "objects": lambda rows: np.array(rows, object),
    "pandas": pd.DataFrame,
    "nullable": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "arrow": lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
    "category": lambda rows: pd.DataFrame(rows).astype({2: "category", 3: "category"}),
    "polars": lambda rows: pl.DataFrame(rows, orient="row"),
    "enum": lambda rows: pl.DataFrame(rows, orient="row").cast({"column_2": pl.Categorical}),
}


@pytest.mark.parametrize("gaps", [0, 0.25])
@pytest.mark.parametrize("form", FORMS)
def test_the_definition(backend, rng, form, gaps):
    rows = mixed_rows(rng, 22, gaps)
    expected = np.array(by_definition(rows))
    assert_allclose(gower(FORMS[form](rows)), expected, atol=1e-15)
    parts = FORMS[form](rows[:9]), FORMS[form](rows[9:])
    assert_allclose(gower(*parts), expected[:9, 9:], atol=1e-15)


@pytest.mark.parametrize("gaps", [0, 0.25])
def test_same_bits_as_the_fallback(simd, using, rng, gaps):
    rows = mixed_rows(rng, 131, gaps)
    with using("python"):
        expected = gower(rows)
    assert_array_equal(gower(rows), expected)


@pytest.mark.parametrize("method", ["mutual", "global"])
@pytest.mark.parametrize("gaps", [0, 0.25])
def test_the_search_equals_all_pairs(rng, gaps, method):
    frame = pd.DataFrame(mixed_rows(rng, 1000, gaps))
    found = fx.cluster(frame, metric="gower", method=method, decimals=None)
    expected = fx.cluster(gower(frame), metric="precomputed", method=method, decimals=None)
    assert_array_equal(found.to_linkage(), expected.to_linkage())


@pytest.mark.parametrize("gaps", [0, 0.25])
def test_groups_and_trees(backend, rng, gaps):
    rows = mixed_rows(rng, 220, gaps)
    D = gower(rows)
    expected = connected_components(D <= 0.04)[1]
    assert_array_equal(fx.group_within(rows, 0.04, metric="gower"), expected)
    for method in "single", "average":
        expected = fx.linkage(D, method, "precomputed")
        assert_allclose(fx.linkage(rows, method, "gower")[:, 2], expected[:, 2])


def test_numbers_as_categories_and_times_as_numbers():
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None])
    assert gower(pd.DataFrame({"zip": pd.Categorical([10, 11, 90])}))[0].tolist() == [0, 1, 1]
    for times in days, days.tz_localize("UTC"), days - days[0]:
        frame = pd.DataFrame({"when": times, "same": 1})
        assert_allclose(gower(frame)[0], [0, 0.125, 0.5, 0])
        assert_allclose(gower(pl.from_pandas(frame))[0], [0, 0.125, 0.5, 0])


def test_gaps_in_an_array():
    X = np.array([[0, 0], [1, np.nan], [4, 2]])
    masked = np.ma.array([[0, 0], [1, 99], [4, 2]], mask=np.isnan(X))
    assert gower(X)[1].tolist() == gower(masked)[1].tolist() == [0.25, 0, 0.75]


def test_new_rows_keep_the_fitted_ranges_and_categories():
    call = Call(1)
    objects = read_objects([[0, "a"], [10, "b"]], "gower", None, None, call)
    recipe = Recipe.from_plain(json.loads(json.dumps(objects.recipe.to_plain(), allow_nan=False)))
    new = recipe.read([[5, "b"], [None, "new"], [1e300, "a"]], call)
    out = np.empty((3, 2))
    _backend.active.distance.pairwise(*recipe.between(new, objects.table.values, call), out, call)
    assert out.tolist() == [[0.75, 0.25], [1, 1], [0.5, 1]]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([[1, "a"], [2, None], [None, "b"]], r"row 1 \('y'\) of X and row 2 \('z'\).*in common"),
        ([[1, "a"], [None, None], [2, "b"]], r"row 0 \('x'\) of X and row 1 \('y'\).*in common"),
        ([[1, "a"], ["n/a", "b"], [2, "b"]], "text, 'n/a', at row 1.*column 0"),
        ([[1, "a"], [np.inf, "b"], [2, "b"]], "inf at row 1.*column 0"),
    ],
)
def test_refusals(rows, fault):
    with pytest.raises(ValueError, match=fault):
        fx.cluster(pd.DataFrame(rows, index=list("xyz")), metric="gower")


def test_rows_without_a_common_feature_are_always_found(rng):
    refused = 0
    for _ in range(60):
        X = np.where(rng.random((6, 10)) < 0.5, np.nan, 1.0)
        present = ~np.isnan(X)
        if (present @ present.T).all():
            assert not gower(X).any()
            continue
        with pytest.raises(ValueError, match="in common") as error:
            gower(X)
        i, j = (place.row for place in error.value.places)
        refused += 1
        assert i != j and not (present[i] & present[j]).any()
    assert 10 < refused < 50
