"""The work, in processor time, that 32 threads do beside two. Run it on two cores."""

import time
from functools import partial

import numpy as np
from harness import Usage, duration, points

import fuzzyext as fx

WORK = ("Call", "Two threads", "32 threads", "Ratio", "Goal")
MOST_RATIO = 1.3


def distances(n):
    return fx.pairwise_distances(points("gaussian", n, 16))


def relation(n):
    return fx.normalized_similarity(distances(n))


def on_rows(function, n, features, *arguments, **options):
    return partial(function, points("gaussian", n, features), *arguments, **options)


CALLS = {
    "`cluster` 500,000 x 2": partial(on_rows, fx.cluster, 500_000, 2),
    "`cluster` 50,000 x 8": partial(on_rows, fx.cluster, 50_000, 8),
    "`cluster` 10,000 x 128": partial(on_rows, fx.cluster, 10_000, 128),
    "`cluster` 4,000, distances": lambda: partial(
        fx.cluster, distances(4000), metric="precomputed"
    ),
    "`cluster_relation` 4,000": lambda: partial(fx.cluster_relation, relation(4000)),
    "`group_within` 1,000,000 x 2": partial(on_rows, fx.group_within, 1_000_000, 2, 0.005),
    "`group_within` 50,000 x 128": partial(
        on_rows, fx.group_within, 50_000, 128, 0.05, metric="cosine"
    ),
    "`linkage` 100,000 x 2, ward": partial(on_rows, fx.linkage, 100_000, 2, "ward"),
    "`linkage` 8,000 x 32, centroid": partial(on_rows, fx.linkage, 8000, 32, "centroid"),
    "`linkage` 4,000 x 16, average": partial(on_rows, fx.linkage, 4000, 16, "average"),
    "`transitive_closure` 3,000": lambda: partial(fx.transitive_closure, relation(3000)),
}


def processor_time(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def work(name):
    call = CALLS[name]()
    runs = [[processor_time(partial(call, n_jobs=count)) for count in (2, 32)] for _ in range(2)]
    few, many = np.min(runs, axis=0)
    goal = f"{MOST_RATIO}" + " (missed)" * int(many / few > MOST_RATIO)
    return [duration(few), duration(many), f"{many / few:.2f}", goal]


def cases():
    for name in CALLS:
        yield Usage(name, WORK, partial(work, name))
