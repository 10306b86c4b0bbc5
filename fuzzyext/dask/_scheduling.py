"""Runs tasks on pairs of blocks, in waves that keep only a few blocks on each worker."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from itertools import groupby
from typing import Any

import dask

from fuzzyext._runtime.call import Call

Pair = tuple[int, int]

_FAN_IN = 8  # results that one task combines: few to hold, and a shallow tree
_BLOCKS_PER_THREAD = 2  # on each side of a wave: more tasks than threads, so that a cluster grows


def _squares(pairs: Iterable[Pair], side: int) -> list[list[Pair]]:
    def square(pair: Pair) -> Pair:
        return pair[0] // side, pair[1] // side

    return [sorted(group) for _, group in groupby(sorted(pairs, key=square), square)]


class Scheduler:
    """The current `distributed` client if there is one, else Dask's default scheduler."""

    def __init__(self, call: Call) -> None:
        owner = getattr(dask.base.get_scheduler(), "__self__", None)
        distributed = sys.modules.get("distributed")
        self._client = owner if distributed and isinstance(owner, distributed.Client) else None
        self._threads, self._options = call.threads, {}
        if isinstance(executor := dask.config.get("scheduler", None), Executor):
            self._threads = getattr(executor, "_max_workers", call.threads)  # as Dask reads it
        elif self._client is None:
            self._options = {"num_workers": call.threads}

    def threads(self) -> int:
        """How many tasks can run now. A cluster's workers come and go."""
        if self._client is None:
            return self._threads
        return max(sum(self._client.nthreads().values()), 1)

    def compute(self, work: Any) -> Any:
        with warnings.catch_warnings():
            # The forest travels in the graph, where a lost worker cannot take it along.
            warnings.filterwarnings("ignore", "Sending large graph")
            return dask.compute(work, **self._options)[0]

    def waves(self, pairs: Iterable[Pair]) -> Iterator[tuple[list[Pair], float]]:
        """Groups of pairs that share their blocks, each with the share of pairs done after it."""
        left = set(pairs)
        total = len(left)
        while left:
            threads = self.threads()
            for wave in _squares(left, _BLOCKS_PER_THREAD * threads):
                left.difference_update(wave)
                yield wave, 1 - len(left) / total
                if self.threads() != threads:
                    break

    def reduce(self, tasks: list[Any], combine: Callable[..., Any], *shared: Any) -> list[Any]:
        """Computes the tasks, and combines their results on the workers until few are left."""
        while len(tasks) > _FAN_IN:
            groups = [tasks[at : at + _FAN_IN] for at in range(0, len(tasks), _FAN_IN)]
            tasks = [dask.delayed(combine)(group, *shared) for group in groups]
        return list(self.compute(tasks)) if tasks else []
