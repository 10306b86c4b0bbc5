"""What the calls on objects share: reading X, the recipe for new rows, and weights."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fuzzyext import _backend
from fuzzyext._input.metrics import restore_units
from fuzzyext._input.objects import read_objects
from fuzzyext._input.recipe import Recipe
from fuzzyext._runtime.call import Call

CALL = Call(1)


def to_fitted(recipe, known, Y):
    new, old = recipe.between(recipe.read(Y, CALL), known, CALL)
    out = np.empty((len(Y), len(known)))
    _backend.active.distance.pairwise(new, old, out, CALL)
    restore_units(out, new)
    return out


def through_json(recipe):
    return Recipe.from_plain(json.loads(json.dumps(recipe.to_plain(), allow_nan=False)))


@pytest.mark.parametrize(("metric", "p"), [("euclidean", None), ("cosine", None), ("minkowski", 3)])
def test_new_rows_get_the_fitted_scaling(rng, metric, p):
    X, Y = rng.normal(size=(20, 3)) * [1, 10, 100], rng.normal(size=(5, 3))
    objects = read_objects(X, metric, "zscore", p, CALL)
    found = to_fitted(objects.recipe, objects.table.values, Y)
    standard = [(rows - X.mean(axis=0)) / X.std(axis=0) for rows in (Y, X)]
    np.testing.assert_allclose(found, cdist(*standard, metric, **({"p": p} if p else {})))
    assert (to_fitted(through_json(objects.recipe), objects.table.values, Y) == found).all()


def test_new_rows_may_need_other_units():
    objects = read_objects([[0.0], [1.0]], None, None, None, CALL)
    assert to_fitted(objects.recipe, objects.table.values, [[1e200]]).tolist() == [[1e200] * 2]


def test_the_way_to_the_users_units_and_back():
    objects = read_objects([[0.0], [3e200]], None, None, None, CALL)
    own = objects.source.rows[1, 0]
    assert objects.in_own_units(3e200) == own < 1e100
    assert objects.in_user_units(np.array([own])).tolist() == [3e200]


@pytest.mark.parametrize(
    ("columns", "fault"), [("ba", "another order"), ("ac", "'c' where X had 'b'"), ("a", "needs 2")]
)
def test_new_rows_need_the_fitted_columns(columns, fault):
    frame = pd.DataFrame(np.arange(6.0).reshape(2, 3), columns=list("abc"))
    recipe = through_json(read_objects(frame[["a", "b"]], None, None, None, CALL).recipe)
    with pytest.raises(ValueError, match=fault):
        recipe.read(frame[list(columns)], CALL)


@pytest.mark.parametrize("damage", [{"metric": "other"}, {"width": None}, {"scaling": [[1.0]]}])
def test_a_damaged_recipe_is_refused(damage):
    plain = read_objects([[0, 1], [1, 5]], None, "max", None, CALL).recipe.to_plain()
    with pytest.raises(ValueError):
        Recipe.from_plain(plain | damage)


@pytest.mark.parametrize(
    ("weights", "fault"),
    [
        ([1, -1, 1], r"-1.0 for row 1 \('b'\)"),
        ([1, 1, np.nan], "nan for row 2"),
        ([np.inf, 1, 1], "inf for row 0"),
        ([0, 0, 0], "all zero"),
        ([1e308] * 3, "overflows"),
        ([1, 1], "each of the 3 objects"),
        ([[1], [1], [1]], "each of the 3 objects"),
        (pd.Series([1, 2, 3], index=list("cba")), "not in the order"),
    ],
)
def test_bad_weights(weights, fault):
    objects = read_objects(pd.DataFrame([0, 1, 3], index=list("abc")), None, None, None, CALL)
    assert objects.weights(pd.Series([2, 0, 1], index=list("abc"))).tolist() == [2, 0, 1]
    with pytest.raises(ValueError, match=fault):
        objects.weights(weights)
