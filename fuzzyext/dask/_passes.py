"""The passes as reductions over pairs of blocks. The client keeps O(n) between them."""

from collections.abc import Iterator
from typing import Any

import dask
import numpy as np

from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing, joined
from fuzzyext._compiled.passes import Pairs
from fuzzyext._compiled.spanning import tree_of_distances
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call
from fuzzyext.dask import _tasks
from fuzzyext.dask._blocks import Blocks
from fuzzyext.dask._scheduling import Pair


class BlockPairs(Pairs):
    """Objects keep their row numbers. Each search of the band is one wave, whatever its room."""

    room = 0

    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._scheduler = blocks, blocks.scheduler
        self.size = self.count = blocks.size

    def maxima(self, overall: bool, call: Call) -> Floats:
        blocks = self._blocks
        maxima, reach = np.zeros(self.size), blocks.bounds(far=True)
        # Each block first meets the one that may be farthest, so that others can be skipped.
        promising = {
            (min(k, other), max(k, other)) for k, other in enumerate(reach.argmax(axis=1).tolist())
        }
        if reach.min() > reach.max() / 2:  # the boxes overlap: nothing will be skipped
            promising = set()
        others = set(blocks.pairs()) - promising
        for pairs in promising, others:
            for wave, done in self._scheduler.waves(pairs):
                least = [part.min() for part in blocks.split(maxima)]
                needed = [(i, j) for i, j in wave if reach[i, j] > min(least[i], least[j])]
                tasks = blocks.on_pairs(_tasks.row_maxima, needed, None, overall)
                results = self._scheduler.reduce(tasks, _tasks.merge_maxima)
                for start, found in _tasks.merge_maxima(results).items():
                    part = maxima[start : start + len(found)]
                    np.maximum(part, found, out=part)
                if overall:
                    maxima[:] = maxima.max()
                call.report(done if pairs is others else 0)
        return maxima

    def weigh(self, pairing: Pairing, divisors: Floats) -> None:
        self.pairing, self._divisors = pairing, divisors
        self._waves: Iterator[tuple[list[Pair], float]] | None = None

    def seeds(self, call: Call) -> Links:
        """From the blocks whose boxes touch, and from enough other pairs to connect them all."""
        gaps = self._blocks.bounds(far=False)
        tails, heads, _ = tree_of_distances(gaps, Call(1))
        pairs = {(min(two), max(two)) for two in zip(tails.tolist(), heads.tolist(), strict=True)}
        pairs |= {pair for pair in self._blocks.pairs() if gaps[pair] == 0}
        links = Links()
        for wave, done in self._scheduler.waves(pairs):
            tasks = self._tasks(_tasks.seed_forest, wave)
            results = self._scheduler.reduce(tasks, _tasks.merge_forests, self.size)
            links = Forest(joined([links, *results], call), self.size, call).links
            call.report(done)
        return links

    def search(self, forest: Forest, room: int, call: Call) -> tuple[Links, bool]:
        if self._waves is None:
            self._waves = self._scheduler.waves(self._undecided(forest))
        wave, done = next(self._waves, ([], 1.0))
        shared = dask.delayed(forest, traverse=False)
        tasks = self._tasks(_tasks.band, wave, shared)
        found = joined(self._scheduler.reduce(tasks, _tasks.merge_bands, shared), call)
        call.report(done)
        return found, done == 1

    def _tasks(self, task: Any, wave: list[Pair], *shared: Any) -> list[Any]:
        divisors = self._blocks.split(self._divisors)
        return self._blocks.on_pairs(task, wave, divisors, self.pairing, *shared)

    def _undecided(self, forest: Forest) -> Iterator[Pair]:
        """The pairs of blocks that may hold an arc which the forest does not make redundant."""
        blocks = self._blocks
        gaps = blocks.bounds(far=False)
        largest = [part.max() for part in blocks.split(self._divisors)]
        # From its height on, a block is within one class. A later forest can only lower that.
        heights = [forest.height_of(rows) for rows in blocks.rows]
        for i, j in blocks.pairs():
            between = forest.height_of((blocks.rows[i].start, blocks.rows[j].start))
            if gaps[i, j] / max(largest[i], largest[j]) < max(heights[i], heights[j], between):
                yield i, j
