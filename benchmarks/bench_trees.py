"""Classification trees."""

from functools import partial

import fastcluster
import numpy as np
from bench_serial import THREADS, Stopwatch
from harness import Case, Usage, duration, points
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris, load_wine

import fuzzyext as fx
from _fuzzyext.runtime.threads import time_tasks

CENTRED = ("centroid", "median", "ward")
METHODS = ("single", "complete", "average", "weighted", *CENTRED)


def linkage(y, method, name, goal=None):
    """A peer is left out where another of them is always the faster."""
    peers, small = {}, y.size < 30_000 and len(y) < 20_000
    if y.ndim == 2 and method in ("single", *CENTRED):
        peers["fastcluster.linkage_vector"] = partial(fastcluster.linkage_vector, y, method)
    if not peers or small or y.shape[1] > 32:
        peers["fastcluster.linkage"] = partial(fastcluster.linkage, y, method)
    if small:
        peers["SciPy"] = partial(hierarchy.linkage, y, method)
    return Case(f"`linkage` {method}, {name}", partial(fx.linkage, y, method), peers, goal)


def beside_scipy(y, method, name, **options):
    peers = {"SciPy": partial(hierarchy.linkage, y, method, **options)}
    return Case(f"`linkage` {method}, {name}", partial(fx.linkage, y, method, **options), peers, 1)


def linkages():
    for n in 20, 200:
        for method in METHODS:
            yield linkage(points("gaussian", n, 4), method, f"{n} x 4")
            yield beside_scipy(points("gaussian", n, 30), method, f"{n} x 30")
            yield beside_scipy(pdist(points("gaussian", n, 4)), method, f"condensed, n = {n}")
    X = points("gaussian", 10_000, 10)
    for y, name in (X, "10,000 x 10"), (pdist(X), "condensed, n = 10,000"):
        for method in METHODS:
            yield linkage(y, method, name, 2)
    for method in "average", "ward":
        yield linkage(points("clustered", 3000, 256), method, "3,000 x 256, clustered")
    for method in CENTRED:
        yield linkage(points("uniform", 50_000, 2), method, "50,000 x 2, uniform", 10)
    X = points("gaussian", 1_000_000, 2)
    yield Case("`linkage` ward, 1,000,000 x 2", partial(fx.linkage, X, "ward"))
    yield beside_scipy(X[:1000], "ward", "1,000 x 2, optimal ordering", optimal_ordering=True)


def readings():
    for n, goal in (20, None), (10_000, 2):
        d = pdist(points("gaussian", n, 4))
        Z = fx.linkage(d, "average")
        peers = {"SciPy": partial(hierarchy.cophenet, Z)}
        yield Case(f"`cophenet`, n = {n:,}", partial(fx.cophenet, Z), peers, goal)
        peers = {"SciPy's fcluster": partial(hierarchy.fcluster, Z, 5, "maxclust")}
        yield Case(f"`cut_tree`, n = {n:,}", partial(fx.cut_tree, Z, n_clusters=5), peers)
        peers = {"SciPy and NumPy": lambda Z=Z, d=d: np.square(hierarchy.cophenet(Z) - d).sum()}
        yield Case(f"`tree_loss`, n = {n:,}", partial(fx.tree_loss, Z, d), peers)
        yield Case(f"`fit_levels`, n = {n:,}", partial(fx.fit_levels, Z, d))
    peers = {"SciPy's is_monotonic": partial(hierarchy.is_monotonic, Z)}
    yield Case(f"`check_levels`, n = {n:,}", partial(fx.check_levels, Z), peers)
    yield Case(f"`to_newick`, n = {n:,}", partial(fx.to_newick, Z))


def fits():
    wine = load_wine().data
    tables = {
        "Iris": load_iris().data,
        "standardised Wine": (wine - wine.mean(axis=0)) / wine.std(axis=0),
        "2,000 x 10": points("gaussian", 2000, 10),
    }
    for name, X in tables.items():
        d = pdist(X)
        gain = 1 - fx.tree_loss(fx.fit_tree(d), d) / fx.tree_loss(fx.linkage(d, "average"), d)
        yield Case(
            f"`fit_tree`, {name}: J {gain:.1%} below average linkage's", partial(fx.fit_tree, d)
        )


def serial_share(method, n):
    X, watch = points("gaussian", n, 2), Stopwatch()
    time_tasks(watch.jobs)  # in a process of its own, which ends with this call
    watch.time("all", fx.linkage, X, method, n_jobs=THREADS)
    return [duration(watch.whole["all"]), f"{watch.serial['all'] / watch.whole['all']:.0%}"]


def cases():
    yield from linkages()
    yield from readings()
    yield from fits()
    for method in CENTRED:
        cells = partial(serial_share, method, 1_000_000)
        yield Usage(f"`linkage` {method}, 1,000,000 x 2", ("Call", "Work", "Serial share"), cells)
