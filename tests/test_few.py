"""The shortcut for a few objects."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform

import fuzzyext as fx
from fuzzyext._compiled import few
from fuzzyext.clustering import METHODS

TABLES = {
    "cloud": lambda rng, n: pdist(rng.normal(size=(n, 3))),
    "grid": lambda rng, n: pdist(rng.integers(0, 5, (n, 2)), "cityblock"),
    "row of blobs": lambda rng, n: pdist(rng.normal(size=(n, 2)) + rng.integers(0, 4, (n, 1)) * 30),
    "geometric": lambda rng, n: pdist(rng.lognormal(0, 8, (n, 1))),
    "no metric": lambda rng, n: rng.lognormal(0, 1, n * (n - 1) // 2),
    "mostly zero": lambda rng, n: 1.0 * (rng.random(n * (n - 1) // 2) < 0.02),
    "all equal": lambda rng, n: np.ones(n * (n - 1) // 2),
    "subnormal": lambda rng, n: rng.random(n * (n - 1) // 2) * 1e-310,
    "huge": lambda rng, n: rng.random(n * (n - 1) // 2) * 1e308,
}


def tree(distances, method):
    return fx.cluster(distances, metric="precomputed", method=method, decimals=None).to_linkage()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", TABLES)
def test_the_definition(simd, using, rng, kind, method):
    for n in 2, 3, 7, 8, 9, 16, 33, 67:
        distances = TABLES[kind](rng, n)
        with using("python"):
            expected = tree(distances, method)
        assert_array_equal(tree(distances, method), expected)
        assert_array_equal(tree(squareform(distances), method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", TABLES)
def test_equals_the_general_passes_at_its_limit(monkeypatch, rng, kind, method):
    distances = TABLES[kind](rng, few.MOST_OBJECTS)
    found = tree(distances, method)
    monkeypatch.setattr(few, "MOST_OBJECTS", 0)
    assert_array_equal(found, tree(distances, method))
