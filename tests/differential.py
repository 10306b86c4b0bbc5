"""Seeded random calls, compiled against the fallback.

    python tests/differential.py FIRST_SEED COUNT

Distances, similarities, max-min algebra and hierarchies must have the same bits; linkage and the
other t-norms must agree to rounding. A seed fixes the input, the options and the instruction set.
"""

import sys
from functools import partial
from unittest.mock import patch

import numpy as np
from conftest import _using as using
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from shapes import METHODS, SHAPES

import fuzzyext as fx
from _fuzzyext.simd import dispatch
from fuzzyext._compiled import few
from fuzzyext._input.metrics import METRICS
from fuzzyext.relation.measures import MEASURES

LARGE_EVERY = 100  # seeds; the fallback is cubic, so most cases are small
SCALES = [None] * 4 + ["zscore", "minmax", "range", "max"]
TNORMS = ["min", "min", "product", "lukasiewicz"]


class Draw:
    """Each public method gives a call and the tolerance of its result, None for the same bits."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.large = seed % LARGE_EVERY == 0
        self.n = int(self.rng.integers(1, self.pick([6, 20, 40, 90])))
        self.features = self.pick([1, 2, 2, 3, 4, 5, 8, 17, 33])
        if self.large:  # where the filter, the sorted line and the directed closure begin
            self.n = int(self.rng.integers(400, 700))
            self.features = self.pick([1, 1, 2, 3, 7, 8, 12, 24, 65])

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def _rows(self):
        X = self.pick(list(SHAPES.values()))(self.rng, self.n, self.features)
        X = np.round(X, 1) if self.rng.random() < 0.2 else X
        return X * self.pick([1] * 10 + [1e200, 1e-200])

    def _grades(self, *shape):
        steps = self.pick([2, 10, 1000, 2**53])
        present = self.rng.random(shape) < self.pick([1, 1, 0.3, 2 / shape[1]])
        return np.round(self.rng.random(shape) * steps) / steps * present

    def _square(self):
        R = self._grades(self.n, self.n)
        return self.pick([R, R, np.maximum(R, R.T), np.triu(R)])

    def _metric(self):
        metric = self.pick(METRICS + ("euclidean",) * 5)
        power = self.pick([0.5, 1.5, 3]) if metric == "minkowski" else None
        return {"metric": metric, "p": power}

    def _reading(self, methods):
        return {"method": self.pick(methods), "decimals": self.pick(["auto", 12, None, None, 2, 0])}

    def cluster(self):
        options = self._metric() | self._reading(["mutual", *METHODS])
        return partial(fx.cluster, self._rows(), scale=self.pick(SCALES), **options), None

    def precomputed(self):
        D = self._square()
        if self.rng.random() < 0.5:
            D = fx.pairwise_distances(self._rows())
        np.fill_diagonal(D, 0)
        D = squareform(D, checks=False) if self.n > 1 and self.rng.random() < 0.3 else D
        return partial(fx.cluster, D, metric="precomputed", **self._reading(METHODS)), None

    def relation(self):
        R = self._square()
        R = np.where(self.rng.random(R.shape) < self.pick([0, 0, 0.1, 0.9]), -R, R)
        np.fill_diagonal(R, 1)
        R = self.pick([np.asarray, sparse.csr_array])(R)
        return partial(fx.cluster_relation, R, **self._reading(METHODS[:3])), None

    def distances(self):
        X = self._rows()
        Y = self.pick([None, X[self.n // 2 :] / 3])
        return partial(fx.pairwise_distances, X, Y, **self._metric()), None

    def similarity(self):
        X, measure = np.abs(self._rows()), self.pick(MEASURES)
        return partial(fx.similarity, X, measure, scale=self.pick(SCALES)), None

    def normalized(self):
        return partial(fx.normalized_similarity, self._square() * (1 - np.eye(self.n))), None

    def closure(self):
        R, tnorm = self._square().astype(self.pick(["f4", "f8"])), self.pick(TNORMS)
        options = {"tnorm": tnorm, "algorithm": self.pick(["auto", "auto", "blocked"])}
        tolerance = None if tnorm == "min" else 100 * np.finfo(R.dtype).eps
        return partial(fx.transitive_closure, R, **options), tolerance

    def composition(self):
        A, B = self._grades(self.features, self.n), self._grades(self.n, self.pick([1, 9, 70]))
        dtype = self.pick(["f4", "f8"])
        return partial(fx.compose, A.astype(dtype), B.astype(dtype), tnorm=self.pick(TNORMS)), None

    def linkage(self):
        """Without ties, where either choice of merge would be right."""
        shape = self.pick(["gaussian", "uniform", "clustered", "heavy tails"])
        X = SHAPES[shape](self.rng, self.n + 1, self.features)
        methods = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
        return partial(fx.linkage, self.pick([X, pdist(X)]), self.pick(methods)), 1e-7


KINDS = [Draw.cluster] * 8 + [Draw.precomputed, Draw.relation, Draw.closure, Draw.linkage] * 2
KINDS += [Draw.distances, Draw.similarity, Draw.normalized, Draw.composition]


def _outcome(call):
    try:
        result = call()
    except ValueError as refusal:  # such as a row of zeros under cosine
        return str(refusal)
    if isinstance(result, fx.Hierarchy):
        return np.append(result.levels, result.to_linkage())
    return result


def check(seed):
    """Raises AssertionError on a difference. Returns False if both back ends refused alike."""
    draw = Draw(seed)
    call, tolerance = draw.pick(KINDS)(draw)
    simd, threads = draw.pick(dispatch.available()), draw.pick([1, 2, 5])
    with using(simd), patch.object(few, "MOST_OBJECTS", draw.pick([0, few.MOST_OBJECTS])):
        actual = _outcome(partial(call, n_jobs=threads))
    with using("python"):
        expected = _outcome(call)
    case = f"seed {seed}: {call.func.__name__} of {call.args[0].shape}, {call.keywords}, {simd}"
    if isinstance(expected, str) or isinstance(actual, str):
        assert str(actual) == str(expected), case
        return False
    if tolerance is None:
        assert actual.tobytes() == expected.tobytes(), case
    else:
        assert_allclose(actual, expected, tolerance, tolerance, equal_nan=False, err_msg=case)
    return True


def main(first, count):
    failures = refusals = 0
    for seed in range(first, first + count):
        try:
            refusals += not check(seed)
        except AssertionError as difference:
            failures += 1
            print(difference)
    print(f"{count} cases from seed {first}: {failures} differ, {refusals} were refused alike")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
