"""`group_within` on pairs of blocks. Each gives its classes, and the client joins them up."""

import math

import dask
import numpy as np

from _fuzzyext.groups.joining import raw_limit
from _fuzzyext.groups.labels import join_pairs, labels_of
from fuzzyext._compiled.groups import by_index, by_sketches
from fuzzyext._compiled.projection import MOST_SAMPLED, Projection, fit_projection
from fuzzyext._model.points import Points
from fuzzyext._model.types import Indices, Integers
from fuzzyext._runtime.call import Call
from fuzzyext.dask._blocks import Block, Blocks, row_numbers, stacked
from fuzzyext.grouping import blurred_distance, group_within, squares_may_vanish

Steps = Integers  # two rows: some objects, and under each the first of its class


def labels_within(blocks: Blocks, distance: float, call: Call) -> Integers:
    outline = blocks.outlines[0]
    projection = _shared_projection(blocks, raw_limit(outline, distance))
    sketches = projection and [dask.delayed(_sketched)(p, projection) for p in blocks.points]
    with np.errstate(over="ignore", under="ignore"):
        gaps = np.ldexp(blocks.bounds(far=False), outline.exponent)
    reach = max(distance, blurred_distance(outline))
    sets = np.arange(blocks.size, dtype=np.int64)
    call.stage(1)
    for wave, done in blocks.scheduler.waves(p for p in blocks.pairs() if gaps[p] <= reach):
        ranges = [(part.min(), part.max()) for part in blocks.split(labels_of(sets))]
        needed = [(i, j) for i, j in wave if len({*ranges[i], *ranges[j]}) > 1]
        tasks = blocks.on_pairs(_steps_within, needed, sketches, distance, projection)
        for steps in blocks.scheduler.reduce(tasks, _merge_steps):
            join_pairs(sets, *np.array(steps))  # a copy, which is aligned
        call.report(done)
    return labels_of(sets)


def _shared_projection(blocks: Blocks, limit: float) -> Projection | None:
    """One for all blocks, so that each is sketched once for all of its pairs in a wave."""
    share = MOST_SAMPLED / blocks.size
    samples = blocks.scheduler.compute([dask.delayed(_sample)(p, share) for p in blocks.points])
    return fit_projection(samples[0].stack(*samples[1:]), limit, blocks.size, Call(1))


def _sample(points: Points, share: float) -> Points:
    n = len(points.rows)
    return points.take(np.random.default_rng(0).permutation(n)[: math.ceil(share * n)])


def _sketched(points: Points, projection: Projection) -> object:
    return projection(points.stack(), Call(1))


def _steps_within(blocks: list[Block], distance: float, projection: Projection | None) -> Steps:
    points, border = stacked(blocks)
    limit = raw_limit(points, distance)
    if squares_may_vanish(points, distance):
        own = math.ldexp(distance, -points.exponent)
        labels = group_within(points.dense(), own, metric="euclidean", n_jobs=1)
    elif projection:
        sketches = np.concatenate([block.values for block in blocks])
        labels = by_sketches(points, limit, projection, sketches, border, Call(1))
    else:
        labels = by_index(points, limit, border, Call(1))
    return _as_steps(labels, row_numbers(blocks))


def _as_steps(labels: Integers, rows: Indices | Integers) -> Steps:
    is_first = np.diff(np.maximum.accumulate(labels), prepend=-1) > 0
    return np.stack([rows[~is_first], rows[is_first][labels[~is_first]]]).astype(np.int64)


def _merge_steps(results: list[Steps]) -> Steps:
    """The same classes, with at most one step for each object."""
    rows, ends = np.unique(np.hstack(results).ravel(), return_inverse=True)
    sets = np.arange(len(rows), dtype=np.int64)
    join_pairs(sets, *ends.reshape(2, -1))
    return _as_steps(labels_of(sets), rows)
