"""Seeded point sets that are awkward in different ways, and checks on hierarchies."""

import numpy as np
from numpy.testing import assert_array_equal

METHODS = ["mutual", "reciprocal", "unilateral", "global"]


def _blobs(rng, n, m, count, spread):
    return (
        rng.normal(size=(n, m)) + spread * rng.normal(size=(count, m))[rng.integers(count, size=n)]
    )


def _sphere(rng, n, m):
    rows = rng.normal(size=(n, m))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _lines(rng, n, m):
    """So far apart that most distances between two of them are tied."""
    rows = np.outer(rng.integers(5, size=n), np.full(m, 1e7))
    rows[:, 0] = rng.random(n)
    return rows


SHAPES = {
    "gaussian": lambda rng, n, m: rng.normal(size=(n, m)),
    "uniform": lambda rng, n, m: rng.random((n, m)),
    "clustered": lambda rng, n, m: _blobs(rng, n, m, 7, 6),
    "far apart": lambda rng, n, m: _blobs(rng, n, m, 4, 1e7),
    "clumps": lambda rng, n, m: _blobs(rng, n, m, n // 12 + 1, 1e9),
    "far from the origin": lambda rng, n, m: 1.7e9 + rng.normal(size=(n, m)),
    "lattice": lambda rng, n, m: rng.integers(0, 2 + int(n ** (1 / m)), (n, m)) * 0.1,
    "binary": lambda rng, n, m: 1.0 * (rng.random((n, m)) < 0.2),
    "heavy tails": lambda rng, n, m: rng.standard_cauchy((n, m)),
    "many scales": lambda rng, n, m: rng.normal(size=(n, m)) * 10.0 ** rng.uniform(-40, 40, (n, 1)),
    "duplicates": lambda rng, n, m: rng.normal(size=(n // 3 + 1, m))[
        rng.integers(n // 3 + 1, size=n)
    ],
    "sphere": _sphere,
    "lines": _lines,
    "sheet": lambda rng, n, m: rng.random((n, 2)) @ rng.normal(size=(2, m)),
}


def assert_same_hierarchy(actual, expected):
    """The same bits: the linkage matrix is a function of the classes at every level."""
    assert actual.levels.tobytes() == expected.levels.tobytes()
    assert_array_equal(actual.to_linkage(), expected.to_linkage())


def by_first_appearance(labels):
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
