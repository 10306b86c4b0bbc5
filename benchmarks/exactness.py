"""Checks large hierarchies against SciPy: python benchmarks/exactness.py [FILE ...].

At several levels, the classes must be the strong components of the cut graph, which SciPy builds
from its own distances. Each FILE is a table of numbers with few columns; by default, random points.
"""

import sys

import numpy as np
from harness import KINDS, points
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist

import fuzzyext as fx

MOST_PAIRS = 100_000_000


def row_maxima(X):
    corners = X[ConvexHull(X).vertices]
    return np.concatenate([cdist(part, corners).max(axis=1) for part in np.array_split(X, 100)])


def strong_components(tree, radii):
    i, j = tree.query_pairs(radii.max(), output_type="ndarray").astype(np.int32).T
    distances = np.linalg.norm(tree.data[i] - tree.data[j], axis=1)
    forth, back = distances <= radii[i], distances <= radii[j]
    ends = np.append(i[forth], j[back]), np.append(j[forth], i[back])
    graph = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(tree.n, tree.n))
    return connected_components(graph, connection="strong")


def check(name, X):
    h, tree, maxima = fx.cluster(X), KDTree(X), row_maxima(X)
    checked, count = [], len(X) // 2
    while count:
        # Midway between two levels, rounding cannot move an arc across the cut.
        level = h.n_clusters.searchsorted(count) + 1
        alpha = h.levels[level - 1 : level + 1].mean()
        radii = (1 - alpha) * maxima
        if tree.count_neighbors(tree, radii.max()) > MOST_PAIRS:
            break
        classes, expected = strong_components(tree, radii)
        labels = h.cut(alpha)
        if not classes == labels.max() + 1 == len(np.unique(labels * classes + expected)):
            sys.exit(f"{name}: the classes at α = {alpha!r} differ from SciPy's")
        checked.append(f"{classes:,}")
        count //= 8
    if not checked:
        sys.exit(f"{name}: every cut graph is too large to check")
    print(f"{name}: equal at the levels with {'; '.join(checked)} classes", flush=True)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        check(path, np.loadtxt(path))
    for kind in () if sys.argv[1:] else KINDS:
        for features in 2, 3:
            check(f"1,000,000 x {features}, {kind}", points(kind, 1_000_000, features))
