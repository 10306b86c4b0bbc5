"""The three passes as reductions over pairs of blocks. The client keeps O(n) between them."""

from itertools import combinations_with_replacement
from typing import Any

import dask
import numpy as np

from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, joined
from _fuzzyext.index.boxes import box_distances
from fuzzyext._compiled.passes import PAIRINGS, divisors_of, finished, tightened
from fuzzyext._compiled.spanning import tree_of_distances
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.types import Floats, Method
from fuzzyext._runtime.call import Call
from fuzzyext.dask import _tasks
from fuzzyext.dask._blocks import Blocks
from fuzzyext.dask._scheduling import Pair


def merges_of(blocks: Blocks, method: Method, call: Call) -> Merges | Separations:
    pairing = PAIRINGS[method]
    maxima = _row_maxima(blocks, method == "global", call.stage(0.4))
    divisors = divisors_of(maxima, method)
    forest = _seed_forest(blocks, divisors, pairing, call.stage(0.5))
    links = _band(blocks, divisors, pairing, forest, call.stage(0.95))
    if pairing == Pairing.MUTUAL:
        links = strongly_connect(links, blocks.size, call)
    return finished(links, blocks.size, method, maxima.max(), call)


def _all_pairs(blocks: Blocks) -> list[Pair]:
    return list(combinations_with_replacement(range(len(blocks.rows)), 2))


def _bounds(blocks: Blocks, far: bool) -> Floats:
    """The least (or greatest) distance that the boxes of each two blocks allow."""
    boxes = np.concatenate([outline.rows for outline in blocks.outlines])
    return box_distances(blocks.outlines[0]._replace(rows=boxes), far)


def _split(blocks: Blocks, values: Floats) -> list[Floats]:
    return [values[rows.start : rows.stop] for rows in blocks.rows]


def _on_pairs(
    task: Any, blocks: Blocks, divisors: Floats, pairs: list[Pair], *shared: Any
) -> list[Any]:
    parts = _split(blocks, divisors)
    inputs = {
        k: dask.delayed(_tasks.Block)(blocks.points[k], blocks.rows[k].start, parts[k])
        for k in {k for pair in pairs for k in pair}
    }
    return [dask.delayed(task)([inputs[k] for k in sorted(set(pair))], *shared) for pair in pairs]


def _row_maxima(blocks: Blocks, overall: bool, call: Call) -> Floats:
    maxima, reach = np.zeros(blocks.size), _bounds(blocks, True)
    # Each block first meets the one that may be farthest, so that others can be skipped.
    promising = {
        (min(k, other), max(k, other)) for k, other in enumerate(reach.argmax(axis=1).tolist())
    }
    if reach.min() > reach.max() / 2:  # the boxes overlap: nothing will be skipped
        promising = set()
    others = set(_all_pairs(blocks)) - promising
    for pairs in promising, others:
        for wave, done in blocks.scheduler.waves(pairs):
            least = [part.min() for part in _split(blocks, maxima)]
            needed = [(i, j) for i, j in wave if reach[i, j] > min(least[i], least[j])]
            tasks = _on_pairs(_tasks.row_maxima, blocks, maxima[:0], needed, overall)
            results = blocks.scheduler.reduce(tasks, _tasks.merge_maxima)
            for start, found in _tasks.merge_maxima(results).items():
                part = maxima[start : start + len(found)]
                np.maximum(part, found, out=part)
            if overall:
                maxima[:] = maxima.max()
            call.report(done if pairs is others else 0)
    return maxima


def _seed_forest(blocks: Blocks, divisors: Floats, pairing: Pairing, call: Call) -> Forest:
    """From the blocks whose boxes touch, and from enough other pairs to connect them all."""
    gaps = _bounds(blocks, False)
    tails, heads, _ = tree_of_distances(gaps, Call(1))
    pairs = {(min(ends), max(ends)) for ends in zip(tails.tolist(), heads.tolist(), strict=True)}
    pairs |= {pair for pair in _all_pairs(blocks) if gaps[pair] == 0}
    forest = Forest(Links(), blocks.size, call)
    for wave, done in blocks.scheduler.waves(pairs):
        tasks = _on_pairs(_tasks.seed_forest, blocks, divisors, wave, pairing)
        results = blocks.scheduler.reduce(tasks, _tasks.merge_forests, blocks.size)
        forest = Forest(joined([forest.links, *results]), blocks.size, call)
        call.report(done)
    return forest


def _band(blocks: Blocks, divisors: Floats, pairing: Pairing, forest: Forest, call: Call) -> Links:
    """The forest, with every link that it does not make redundant."""
    gaps, kept = _bounds(blocks, False), Links()
    largest = [part.max() for part in _split(blocks, divisors)]
    # From its height on, a block is within one class. A later forest can only lower that.
    heights = [forest.height_of(rows) for rows in blocks.rows]

    def may_matter(i: int, j: int) -> bool:
        between = forest.height_of((blocks.rows[i].start, blocks.rows[j].start))
        return bool(gaps[i, j] / max(largest[i], largest[j]) < max(heights[i], heights[j], between))

    for wave, done in blocks.scheduler.waves(
        pair for pair in _all_pairs(blocks) if may_matter(*pair)
    ):
        shared = dask.delayed(forest, traverse=False)
        tasks = _on_pairs(_tasks.band, blocks, divisors, wave, pairing, shared)
        results = blocks.scheduler.reduce(tasks, _tasks.merge_bands, shared)
        forest, kept = tightened([forest.links, kept, *results], forest.size, pairing, call)
        call.report(done)
    return joined([forest.links, kept])
