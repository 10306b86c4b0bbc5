"""How well default settings recover known classes: python benchmarks/quality.py FOLDER ...

A folder holds NAME.data.gz with NAME.labels0.gz, NAME.labels1.gz and so on, in the layout of
M. Gagolewski's clustering-data-v1, or NAME.npz with the arrays X and y. The score is the adjusted
Rand index over the objects not labelled 0, which is noise. Given k, the reference is the first
labelling; without k it is the best. A peer's noise goes to the nearest object that has a class.
"""

import argparse
import math
import warnings
from pathlib import Path

import numpy as np
from fast_plscan import PLSCAN
from harness import row
from lumbermark import Lumbermark
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import fuzzyext as fx

LARGE = 50_000  # larger sets are listed, but are in no mean

WITHOUT_K = {
    "Ours": lambda X: fx.partition(X).labels,
    "HDBSCAN, least size √n": lambda X: HDBSCAN(math.isqrt(len(X)), 5).fit_predict(X),
    "PLSCAN": lambda X: PLSCAN().fit_predict(X),
}
GIVEN_K = {
    "Ours": lambda X, k: fx.partition(X, k).labels,
    "Lumbermark": lambda X, k: Lumbermark(k).fit_predict(X),
    "k-means": lambda X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
}


def sets_in(folder: Path):
    for file in sorted(folder.glob("*.data.gz")):
        name = file.name.removesuffix(".data.gz")
        labellings = sorted(folder.glob(f"{name}.labels*.gz"))
        yield name, np.loadtxt(file), [np.loadtxt(each, int) for each in labellings]
    for file in sorted(folder.glob("*.npz")):
        with np.load(file) as arrays:
            yield file.stem, arrays["X"].astype(float), [arrays["y"]]


def score(X, labels, truths) -> float:
    if 0 < (labels < 0).sum() < len(labels):
        nearest = KNeighborsClassifier(1).fit(X[labels >= 0], labels[labels >= 0])
        labels = np.where(labels < 0, nearest.predict(X), labels)
    return max(adjusted_rand_score(truth[truth > 0], labels[truth > 0]) for truth in truths)


def own_measures(X, truths) -> dict[str, float]:
    """How `strength` ranks the noise; and a fit of four rows in five, on those and on the rest."""
    measures, is_new = {}, np.random.default_rng(0).random(len(X)) < 0.2
    if (truths[0] == 0).any():
        measures["Noise, ROC area"] = roc_auc_score(truths[0] == 0, -fx.partition(X).strength)
    p = fx.partition(X[~is_new])
    for name, rows, labels in (
        ("Fit", ~is_new, p.labels),
        ("`predict`", is_new, p.predict(X[is_new])),
    ):
        measures[name] = score(X[rows], labels, [truth[rows] for truth in truths])
    return measures


def report(folder: Path, with_peers: bool, each: bool) -> None:
    table, large = {}, {}
    for name, X, truths in sets_in(folder):
        scores = (large if len(X) > LARGE else table).setdefault(name, {})
        for methods, title, given in (
            (WITHOUT_K, "no k", []),
            (GIVEN_K, "given k", [len(np.unique(truths[0][truths[0] > 0]))]),
        ):
            for method, run in methods.items():
                if method == "Ours" or (with_peers and len(X) <= LARGE):
                    labels = run(X, *map(int, given))
                    scores[f"{method}, {title}"] = score(X, labels, truths[:1] if given else truths)
        scores |= own_measures(X, truths)
    groups = {f"{folder.name} ({len(table)})": list(table.values())}
    groups |= {name: [scores] for name, scores in ((table if each else {}) | large).items()}
    columns = list(dict.fromkeys(key for scores in table.values() for key in scores))
    print(f"\n{row('Sets', *columns)}\n{'|---' * (len(columns) + 1)}|")
    for name, sets in groups.items():
        values = ([scores[column] for scores in sets if column in scores] for column in columns)
        print(row(name, *(f"{np.mean(found):.3f}" if found else "" for found in values)))


def report_clouds() -> None:
    """How often one cloud is one class."""
    dimensions, rng = (2, 3, 5, 10, 30), np.random.default_rng(2027)
    print(f"\n{row('One class, of Gaussian and uniform', *dimensions)}\n{'|---' * 6}|")
    for n, trials in (400, 100), (4000, 30), (40_000, 10):
        counts = (
            " and ".join(
                str(sum(fx.partition(draw(size=(n, m))).n_clusters == 1 for _ in range(trials)))
                for draw in (rng.normal, rng.uniform)
            )
            for m in dimensions
        )
        print(row(f"{trials} clouds of {n:,}", *counts), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path, help="without any, scores single clouds")
    parser.add_argument("--peers", action="store_true", help="scores the peers too")
    parser.add_argument("--each", action="store_true", help="lists every set")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers'
    for folder in arguments.folders:
        report(folder, arguments.peers, arguments.each)
    if not arguments.folders:
        report_clouds()


if __name__ == "__main__":
    main()
