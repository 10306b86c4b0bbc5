from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import fuzzyext as fx

TNORMS = {"min": min, "product": lambda a, b: a * b, "lukasiewicz": lambda a, b: a + b - 1}

relations = st.integers(1, 4).flatmap(
    lambda n: arrays(np.float64, (n, n), elements=st.sampled_from([0, 0.25, 0.5, 0.75, 1]))
)


@pytest.mark.parametrize("tnorm", TNORMS)
@given(relations)
def test_checks_agree_with_the_definitions(backend, tnorm, R):
    broken = {
        (i, k, j)
        for i, k, j in product(range(len(R)), repeat=3)
        if TNORMS[tnorm](R[i, k], R[k, j]) > R[i, j]
    }
    reflexive, symmetric = all(R.diagonal() == 1), np.array_equal(R, R.T)
    assert fx.is_reflexive(R) is reflexive
    assert fx.is_symmetric(R) is symmetric
    assert fx.is_transitive(R, tnorm=tnorm) is (not broken)
    assert fx.is_equivalence(R, tnorm=tnorm) is (reflexive and symmetric and not broken)
    if broken:
        assert fx.find_violation(R, "transitive", tnorm=tnorm).objects in broken


@pytest.mark.parametrize(
    ("R", "objects", "message"),
    [
        ([[1, 0], [0, 0.5]], (1, 1), "not reflexive: R[1, 1] = 0.5"),
        ([[1, 0.2], [0.3, 1]], (0, 1), "not symmetric: R[0, 1] = 0.2 but R[1, 0] = 0.3"),
        (
            [[1, 0.8, 0], [0.8, 1, 0.4], [0, 0.4, 1]],
            (0, 1, 2),
            "not transitive: R[0, 1] = 0.8 and R[1, 2] = 0.4 but R[0, 2] = 0.0",
        ),
    ],
)
def test_violation_shows_the_place(backend, R, objects, message):
    violation = fx.find_violation(R)
    assert (violation.objects, str(violation)) == (objects, message)


@pytest.mark.parametrize("tnorm", TNORMS)
@pytest.mark.parametrize("row", [0, 100, 419])
def test_one_flaw_in_a_large_relation(backend, rng, tnorm, row):
    R = fx.transitive_closure(rng.random((420, 420)), tnorm=tnorm)
    assert fx.is_transitive(R, tnorm=tnorm)
    R[row, 7] = 0
    i, _, j = fx.find_violation(R, "transitive", tnorm=tnorm).objects
    assert (i, j) == (row, 7)


def test_rounding_noise_is_ignored_unless_asked(backend):
    R = np.array([[1 + 2e-16, 0.4, 0.4], [1 - 0.1 * 6, 1, 0.4], [0.4, 0.4, 1]])
    assert fx.is_equivalence(R)
    for check in fx.is_reflexive, fx.is_symmetric, fx.is_transitive:
        assert not check(R, tolerance=0)


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1, 1e15)])
def test_real_differences_count_at_any_scale(backend, unit, offset):
    R = np.triu(np.ones((3, 3))) * unit + offset
    R[0, 2] = offset
    assert not fx.is_symmetric(R)
    assert not fx.is_transitive(R)


def test_infinities(backend):
    R = np.array([[np.inf, -np.inf], [-np.inf, np.inf]])
    assert fx.is_symmetric(R)
    assert fx.is_transitive(R)
    R[0, 1] = np.inf
    assert fx.find_violation(R, "symmetric").objects == (0, 1)


@pytest.mark.parametrize(
    ("R", "options", "message"),
    [
        ([[np.nan]], {}, "NaN"),
        ([[1, 0]], {}, "square"),
        ([[1]], {"law": "total"}, "law must be one of"),
        ([[1]], {"tolerance": np.nan}, "tolerance"),
    ],
)
def test_bad_input(R, options, message):
    with pytest.raises(ValueError, match=message):
        fx.find_violation(R, **options)
