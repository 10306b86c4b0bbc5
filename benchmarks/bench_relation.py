"""Closure, composition, similarity measures and the checks of a relation."""

from functools import partial

import fastcluster
import numpy as np
from harness import KINDS, Case, best_time, points
from scipy.cluster.hierarchy import cophenet
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist, pdist, squareform
from skfuzzy import maxmin_composition
from sklearn.metrics.pairwise import cosine_similarity
from tropical_gemm import maxmul_matmul_f64, maxplus_matmul_f64

import fuzzyext as fx
from _fuzzyext.relation.composition import tile_work
from fuzzyext._runtime.machine import usable_cores

blocked = partial(fx.transitive_closure, algorithm="blocked")


def random(n):
    return points("uniform", n, n)


def formula_4(kind, n, features):
    return fx.normalized_similarity(fx.pairwise_distances(points(kind, n, features)))


def warshall(R):
    R = R.copy()
    for k in range(len(R)):
        np.maximum(R, np.minimum(R[:, k, None], R[k]), out=R)
    return R


def by_single_linkage(R):
    return squareform(cophenet(fastcluster.single(squareform(1 - R, checks=False))))


def cubic_kernel():
    terms = tile_work(5000)
    in_cache = terms / best_time(partial(tile_work, 5000)) * usable_cores()
    for n, kind in (2000, "gaussian"), (2048, "uniform"), (4001, "clustered"):
        R = formula_4(kind, n, 3)
        peers = {"tropical_gemm": partial(maxplus_matmul_f64, R, R)}
        share = n**3 / best_time(partial(blocked, R)) / in_cache
        rate = f"{share:.0%} of the in-cache {in_cache / 1e9:.0f} G terms/s"
        name = f"blocked closure, {n:,}, {kind} ({rate})"
        yield Case(name, partial(blocked, R), peers, 3)


def directed():
    n = 4000
    usual = {"random": partial(random, n)}
    for kind, features in zip(KINDS, (32, 2, 3), strict=True):
        usual[f"formula 4, {kind} x {features}"] = partial(formula_4, kind, n, features)
    hard = {
        "a chain": lambda: np.diag(random(n)[0, 1:], 1),
        "acyclic": lambda: np.triu(random(n), 1),
        "bipartite": lambda: np.kron([[0, 1], [0, 0]], random(n // 2)),
    }
    for inputs, goal in (usual, 5), (hard, 0.8):
        for name, make in inputs.items():
            R = make()
            peers = {"our blocked kernel": partial(blocked, R)}
            yield Case(f"closure, {n:,}, {name}", partial(fx.transitive_closure, R), peers, goal)
    for n in 20, 200:
        R = random(n)
        peers = {"NumPy loop": partial(warshall, R)}
        yield Case(f"closure, {n}, random", partial(fx.transitive_closure, R), peers)


def symmetric():
    for n, kinds, goal in (20, KINDS[:1], None), (200, KINDS[:1], None), (4000, KINDS, 3):
        for kind in kinds:
            R = fx.similarity(points(kind, n, 3), "linear")
            peers = {"fastcluster and cophenet": partial(by_single_linkage, R)}
            name = f"closure, {n:,}, symmetric, {kind}"
            yield Case(name, partial(fx.transitive_closure, R), peers, goal)


def other_tnorms():
    R = random(1000)
    for tnorm, lengths in ("product", -np.log(R)), ("lukasiewicz", 1 - R):
        peers = {"floyd_warshall": partial(floyd_warshall, lengths)}
        yield Case(
            f"closure, 1,000, {tnorm}", partial(fx.transitive_closure, R, tnorm=tnorm), peers
        )


def compositions():
    for n, tnorm, goal in (
        (20, "min", None),
        (2000, "min", 3),
        (1000, "product", None),
        (1000, "lukasiewicz", None),
    ):
        R = random(n)
        peer = maxmul_matmul_f64 if tnorm == "product" else maxplus_matmul_f64
        ours = partial(fx.compose, R, R, tnorm=tnorm)
        yield Case(f"`compose` {n:,}, {tnorm}", ours, {"tropical_gemm": partial(peer, R, R)}, goal)
    R = formula_4("gaussian", 2000, 3)  # few of its terms can be skipped
    peers = {"tropical_gemm": partial(maxplus_matmul_f64, R, R)}
    yield Case("`compose` 2,000, min, formula 4", partial(fx.compose, R, R), peers, 3)
    for n in 20, 500:
        R = random(n)
        peers = {"scikit-fuzzy": partial(maxmin_composition, R, R)}
        yield Case(f"`compose` {n:,}, min", partial(fx.compose, R, R), peers)
    C = fx.transitive_closure(random(2000))
    peers = {"tropical_gemm": partial(maxplus_matmul_f64, C, C)}
    yield Case("`is_transitive` 2,000", partial(fx.is_transitive, C), peers)


def by_rows(formula, X):
    return np.array([formula(x, X) for x in X])


def measures():
    for n, features in (20, 4), (2000, 32):
        X = points("uniform", n, features)
        D, variances = cdist(X, X), X.var(axis=0)
        peers = {
            "cosine": ("scikit-learn", partial(cosine_similarity, X)),
            "correlation": ("corrcoef", partial(np.corrcoef, X)),
            "abs-correlation": (
                "scikit-learn",
                lambda X=X: cosine_similarity(np.abs(X - X.mean(axis=1)[:, None])),
            ),
            "dot": ("NumPy", lambda X=X: (G := X @ X.T) / np.triu(G, 1).max()),
            "max-min": ("pdist", lambda X=X: squareform(2 / (1 + pdist(X, "braycurtis")) - 1)),
            "arithmetic-min": ("pdist", lambda X=X: squareform(1 - pdist(X, "braycurtis"))),
            "geometric-min": (
                "NumPy",
                partial(by_rows, lambda x, Y: np.minimum(x, Y).sum(1) / np.sqrt(x * Y).sum(1), X),
            ),
            "exponential": (
                "NumPy",
                partial(
                    by_rows, lambda x, Y, s=variances: np.exp(-0.75 * (x - Y) ** 2 / s).mean(1), X
                ),
            ),
            "linear": ("pdist", lambda X=X: squareform(1 - (d := pdist(X)) / d.max())),
            "exp-distance": ("pdist", lambda X=X: squareform(np.exp(-pdist(X)))),
        }
        for measure, (peer, call) in peers.items():
            name = f"`similarity` {n:,} x {features}, {measure}"
            yield Case(name, partial(fx.similarity, X, measure), {peer: call})
        by_numpy = {"NumPy": lambda D=D: 1 - D / D.max(axis=1, keepdims=True)}
        yield Case(f"`normalized_similarity` {n:,}", partial(fx.normalized_similarity, D), by_numpy)


def cases():
    for group in cubic_kernel, directed, symmetric, other_tnorms, compositions, measures:
        yield from group()
