"""Linkage of more embeddings than a matrix of distances has room for: it would take 40 GB."""

from functools import partial

from bench_groups import embeddings
from bench_scale import GROWTH, growth
from bench_wide_trees import metric_of
from harness import Usage

import fuzzyext as fx


def of_embeddings(n, method):
    return partial(fx.linkage, embeddings(n), method, metric_of(method)), n


def cases():
    for method in "ward", "average":
        name = f"`linkage` {method}, {metric_of(method)}, 100,000 x 384"
        yield Usage(name, GROWTH, partial(growth, of_embeddings, 100_000, method))
