"""Runs tasks on pairs of blocks, in waves that keep only a few blocks on each worker."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

import dask

from fuzzyext._runtime.call import Call

Pair = tuple[int, int]

_FAN_IN = 8
_BLOCKS_PER_THREAD = 2  # on each side of a wave


class Scheduler:
    """The current `distributed` client if there is one, else Dask's default scheduler."""

    def __init__(self, call: Call) -> None:
        owner = getattr(dask.base.get_scheduler(), "__self__", None)
        distributed = sys.modules.get("distributed")
        if distributed and isinstance(owner, distributed.Client):
            self._options: dict[str, int] = {}
            self._threads = max(sum(owner.nthreads().values()), 1)
        else:
            self._options, self._threads = {"num_workers": call.threads}, call.threads

    def compute(self, work: Any) -> Any:
        with warnings.catch_warnings():
            # The forest travels in the graph, where a lost worker cannot take it along.
            warnings.filterwarnings("ignore", "Sending large graph")
            return dask.compute(work, **self._options)[0]

    def waves(self, pairs: Iterable[Pair]) -> Iterator[tuple[list[Pair], float]]:
        """Groups of pairs that share their blocks, each with the share of pairs done after it."""
        side = _BLOCKS_PER_THREAD * self._threads

        def square(pair: Pair) -> Pair:
            return pair[0] // side, pair[1] // side

        ordered, done = sorted(pairs, key=square), 0
        for _, group in groupby(ordered, square):
            wave = list(group)
            done += len(wave)
            yield wave, done / len(ordered)

    def reduce(self, tasks: list[Any], combine: Callable[..., Any], *shared: Any) -> list[Any]:
        """Computes the tasks, and combines their results on the workers until few are left."""
        while len(tasks) > _FAN_IN:
            groups = [tasks[at : at + _FAN_IN] for at in range(0, len(tasks), _FAN_IN)]
            tasks = [dask.delayed(combine)(group, *shared) for group in groups]
        return list(self.compute(tasks)) if tasks else []
