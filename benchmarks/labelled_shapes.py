"""Writes labelled sets for quality.py: python benchmarks/labelled_shapes.py FOLDER [SEED]."""

import sys
from pathlib import Path

import numpy as np
from sklearn import datasets

EACH = 12


def clouds(rng, n, features):
    """Of unequal sizes, spreads and shapes; some overlap."""
    k = rng.integers(2, 13)
    y = rng.choice(k, n, p=rng.dirichlet(np.full(k, 4)))
    shapes = np.eye(features) + rng.normal(0, 0.4, (k, features, features)) / np.sqrt(features)
    spreads = np.einsum("ij,ijk->ik", rng.normal(size=(n, features)), shapes[y])
    centres = rng.normal(size=(k, features)) * 7 * k ** (1 / features) / np.sqrt(2 * features)
    return centres[y] + spreads * rng.uniform(0.6, 1.4, k)[y, None], y


def moons(rng, n):
    return datasets.make_moons(n, noise=rng.uniform(0.03, 0.11), random_state=rng.integers(2**31))


def rings(rng, n):
    options = {"noise": rng.uniform(0.02, 0.08), "factor": rng.uniform(0.3, 0.55)}
    return datasets.make_circles(n, random_state=rng.integers(2**31), **options)


def tiles(rng, n):
    """Uniform rectangles in a faint background, which is labelled as noise."""
    k = rng.integers(2, 9)
    y = rng.integers(-1, k, n)
    y[(y < 0) & (rng.random(n) < 0.7)] = 0
    corners = np.column_stack(divmod(np.arange(k), 3))
    X = corners[y] + rng.random((n, 2)) * rng.uniform(0.35, 0.8, (k, 2))[y]
    X[y < 0] = rng.uniform(X.min(axis=0), X.max(axis=0), ((y < 0).sum(), 2))
    return X, y


FAMILIES = {
    "plane": lambda rng, n: clouds(rng, n, 2),
    "space": lambda rng, n: clouds(rng, n, rng.integers(3, 8)),
    "wide": lambda rng, n: clouds(rng, n, rng.integers(8, 60)),
    "moons": moons,
    "rings": rings,
    "tiles": tiles,
}


def main(folder, seed="0"):
    rng = np.random.default_rng(int(seed))
    Path(folder).mkdir(parents=True, exist_ok=True)
    for family, draw in FAMILIES.items():
        for number in range(EACH):
            X, y = draw(rng, int(10 ** rng.uniform(2.5, 3.6)))
            np.savez(Path(folder, f"{family}{number}"), X=X, y=y + 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
