"""From a table to an answer: the estimator, the command, and the views of a hierarchy."""

import copy
import subprocess
import sys
from contextlib import redirect_stderr
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from harness import Case, points
from lumbermark import Lumbermark
from matplotlib import pyplot
from scipy.cluster.hierarchy import dendrogram, fcluster
from sklearn.neighbors import KNeighborsClassifier

import fuzzyext as fx
from fuzzyext.cli import main
from fuzzyext.sklearn import FuzzyEquivalenceClustering


def fresh(hierarchy, method, *arguments, **options):
    """A call on a copy, which has kept nothing from earlier calls."""
    return lambda: getattr(copy.copy(hierarchy), method)(*arguments, **options)


def rendered(draw):
    def render():
        draw()
        pyplot.gcf().savefig(BytesIO(), format="png")
        pyplot.close()

    return render


def estimator_cases(X, size, goal):
    model = FuzzyEquivalenceClustering(20).fit(X)
    fit = partial(model.fit, X)
    yield Case(f"estimator {size}", fit, {"`partition` alone": partial(fx.partition, X, 20)}, goal)
    peers = {"Lumbermark": lambda: Lumbermark(20).fit(X)}  # a used one keeps its spanning tree
    yield Case(f"estimator {size}, beside a peer", fit, peers)
    new = X + np.random.default_rng(0).normal(0, 0.1, X.shape)
    peers = {
        "scikit-learn 1-NN": lambda: (
            KNeighborsClassifier(1, n_jobs=-1).fit(X, model.labels_).predict(new)
        )
    }
    yield Case(f"`predict` {size}", partial(model.predict, new), peers)


def view_cases(X, size, folder):
    h = fx.cluster(X)
    tree = h.to_linkage()
    peers = {"`fcluster`": partial(fcluster, tree, 20, "maxclust")}
    yield Case(f"`cut` {size}, by count", fresh(h, "cut", n_clusters=20), peers)
    yield Case(f"`suggest` {size}, by gap", fresh(h, "suggest"))
    yield Case(f"`suggest` {size}, by F", fresh(h, "suggest", "f", X))
    peers = {"`dendrogram`, truncated": rendered(partial(dendrogram, tree, 50, "lastp"))}
    yield Case(f"`plot` {size}", rendered(fresh(h, "plot")), peers)
    for method in "plot_counts", "plot_relation":
        yield Case(f"`{method}` {size}", rendered(fresh(h, method)))
    h.save(folder / "saved")
    yield Case(f"`save` {size}", partial(h.save, folder / "saved"))
    yield Case(f"`load` {size}", partial(fx.Hierarchy.load, folder / "saved"))


def command_cases(X, size, folder):
    source, target = str(folder / "in.csv"), str(folder / "out.csv")
    pl.DataFrame(X, ["x", "y"]).write_csv(source)
    arguments = [source, "--clusters", "20", "--min-size", "1", "-o", target]
    script = (
        "import fuzzyext as fx, pandas as pd;"
        f"labels = fx.cluster(pd.read_csv({source!r})).cut(n_clusters=20);"
        f"pd.DataFrame({{'class': labels}}).to_csv({target!r})"
    )
    peer, goal = "`read_csv`, `cluster`, `to_csv`", 1 / 1.3

    def python(*words):
        return partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)

    ours = python("-m", "fuzzyext", *arguments)
    yield Case(f"command {size}, both with start-up", ours, {peer: python("-c", script)}, goal)
    with redirect_stderr(StringIO()):
        ours = partial(main, arguments)
        yield Case(f"command {size}, both without", ours, {peer: partial(exec, script, {})}, goal)


def cases():
    pyplot.switch_backend("agg")
    with TemporaryDirectory() as name:
        for n, goal in (1000, None), (1_000_000, 1 / 1.2):
            X, size = points("clustered", n, 2), f"{n:,} x 2"
            yield from estimator_cases(X, size, goal)
            yield from view_cases(X, size, Path(name))
        yield from command_cases(X, size, Path(name))
