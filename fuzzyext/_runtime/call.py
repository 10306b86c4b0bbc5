"""What every heavy call is given: its threads and where its progress goes."""

import sys
from collections.abc import Callable
from numbers import Integral
from typing import Self

from fuzzyext._runtime.machine import granted_cores, usable_cores

Progress = bool | Callable[[float], object] | None

_BAR_WIDTH = 30
_MOST_THREADS = 1024  # more than any machine gains from, and each costs scratch space


def _draw_bar(done: float) -> None:
    sys.stderr.write(f"\r[{'#' * int(done * _BAR_WIDTH):<{_BAR_WIDTH}}] {done:4.0%}")
    sys.stderr.flush()


class Call:
    """A context that reports progress from 0 to 1, never backwards, on the caller's thread."""

    def __init__(self, n_jobs: int | None = None, progress: Progress = None) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(
                f"n_jobs must be a number of threads, or None or -1 for all cores; got {n_jobs!r}"
            )
        self._n_jobs = -1 if n_jobs is None else int(n_jobs)  # negative until the cores are counted
        self._listener: Callable[[float], object] | None = None
        if progress is True:
            self._listener = _draw_bar
        elif callable(progress):
            self._listener = progress
        elif progress:
            raise TypeError(f"progress must be True, False or a callable; got {progress!r}")
        self._done = 0.0
        self._span = (0.0, 1.0)

    @property
    def threads(self) -> int:
        """The same throughout the call, whatever becomes of the cores: it sizes scratch space."""
        if self._n_jobs < 0:  # not counted sooner, since small calls never ask
            self._n_jobs = max(usable_cores() + 1 + self._n_jobs, 1)
        return min(self._n_jobs, _MOST_THREADS)

    @property
    def cores(self) -> int:
        """How many of the threads can run at once."""
        return min(self.threads, granted_cores())

    def stage(self, goal: float) -> Self:
        """Makes the next kernel's progress fill the span from the last stage's end to `goal`."""
        if self._listener:
            self._span = (self._span[1] if self._span[1] < 1 else self._done, goal)
            self.report(0)
        return self

    def report(self, done: float) -> None:
        if self._listener:
            start, goal = self._span
            self._done = max(self._done, min(start + done * (goal - start), 1.0))
            self._listener(self._done)

    def __enter__(self) -> Self:
        self.report(0.0)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._listener and failure is None:
            self._listener(1.0)
        if self._listener is _draw_bar:
            sys.stderr.write("\n")
