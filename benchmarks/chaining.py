"""How well known classes are recovered: python benchmarks/chaining.py FOLDER.

FOLDER holds NAME.data.gz and NAME.labels0.gz in the layout of M. Gagolewski's clustering-data-v1.
Each method is told the true number of classes. Objects labelled 0 are noise and are not scored.
"""

import sys
from pathlib import Path

import numpy as np
from lumbermark import Lumbermark
from sklearn.metrics import adjusted_rand_score

from fuzzyext.sklearn import FuzzyEquivalenceClustering


def scores(X, truth):
    k, scored = int(truth.max()), truth > 0
    cure = FuzzyEquivalenceClustering(k, min_size="auto", small="nearest")
    models = FuzzyEquivalenceClustering(k), cure, Lumbermark(k)
    return [adjusted_rand_score(truth[scored], model.fit_predict(X)[scored]) for model in models]


def main():
    table = {}
    for data in sorted(Path(sys.argv[1]).glob("*.data.gz")):
        name = data.name.removesuffix(".data.gz")
        table[name] = scores(np.loadtxt(data), np.loadtxt(data.with_name(f"{name}.labels0.gz")))
    table["mean"] = np.mean(list(table.values()), axis=0)
    print("| Set | Plain cut | Auto and nearest | Lumbermark |\n|---|---|---|---|")
    for name, row in table.items():
        print(f"| {name} | " + " | ".join(f"{score:.3f}" for score in row) + " |")


if __name__ == "__main__":
    main()
