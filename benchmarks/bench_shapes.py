"""`cluster` on shapes that defeat boxes, beside Gaussian data of the same size and metric.

No shape should take more than four times as long, which is a ratio of 0.25.
"""

from functools import partial

import numpy as np
from harness import Case, points

import fuzzyext as fx


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _shares(rows):
    return rows / rows.sum(axis=1, keepdims=True)


def _round_a_speck(X, _):
    return np.where(np.arange(len(X))[:, None] % 2, _unit(X), 1e-4 * X)


def _sentinels(X, rng):
    return np.where(rng.random(X.shape) < 0.01, -9999, X)


# Each is made from the Gaussian rows and a generator.
SHAPES = [
    ("1% of the cells -9999", 100_000, 8, _sentinels, {}),
    ("1% of the cells -9999", 30_000, 32, _sentinels, {}),
    ("softmax probabilities", 1_000_000, 3, lambda X, _: _shares(np.exp(5 * X)), {}),
    ("Dirichlet(0.05) shares", 400_000, 3, lambda X, rng: rng.dirichlet([0.05] * 3, len(X)), {}),
    (
        "cosine, one dominant column",
        400_000,
        3,
        lambda X, _: X * [1000, 1, 1],
        {"metric": "cosine"},
    ),
    ("three spheres", 100_000, 6, lambda X, rng: _unit(X) * rng.integers(1, 4, (len(X), 1)), {}),
    ("a circle round a speck", 400_000, 2, _round_a_speck, {}),
    ("a sphere, Minkowski 3", 100_000, 3, lambda X, _: _unit(X), {"metric": "minkowski", "p": 3}),
    ("Cauchy tails", 400_000, 3, lambda X, rng: rng.standard_cauchy(X.shape), {}),
]


def cases():
    for label, n, features, shape, options in SHAPES:
        X = points("gaussian", n, features)
        ours = partial(fx.cluster, shape(X, np.random.default_rng(n)), **options)
        peers = {"Gaussian": partial(fx.cluster, X, **options)}
        yield Case(f"`cluster` {n:,} x {features}, {label}", ours, peers, 0.25)
    X = points("gaussian", 400_000, 3)
    peers = {"Unrounded": partial(fx.linkage, X, "single")}
    yield Case(
        "Single linkage 400,000 x 3, rounded", partial(fx.linkage, X.round(2), "single"), peers
    )
