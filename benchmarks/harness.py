"""What every benchmark shares: its inputs, its gauges and its row in the report."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np

KINDS = ("gaussian", "uniform", "clustered")
_seed = 0


def set_seed(seed: int) -> None:
    global _seed
    _seed = seed


def points(kind: str, n: int, features: int) -> np.ndarray:
    rng = np.random.default_rng([_seed, n, features])
    if kind == "uniform":
        return rng.random((n, features))
    rows = rng.normal(size=(n, features))
    if kind == "clustered":
        rows += rng.uniform(-10, 10, (20, features))[rng.integers(20, size=n)]
    return rows


def best_time(call: Callable[[], object]) -> float:
    """The least of three runs or of 0.2 s of runs; fewer once they have taken 2 s in all."""
    best, total, runs = float("inf"), 0.0, 0
    while total < 0.2 or (runs < 3 and total < 2):
        start = time.perf_counter()
        call()
        elapsed = time.perf_counter() - start
        best, total, runs = min(best, elapsed), total + elapsed, runs + 1
    return best


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


@lru_cache(maxsize=2)  # a peer that several cases share is timed once
def _peer_time(call: Callable[[], object]) -> float:
    return best_time(call)


def _memory(kind: str) -> int:
    return 1024 * int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def reset_peak() -> int:
    """Returns the resident bytes now, from which `peak` starts again. Linux only."""
    Path("/proc/self/clear_refs").write_text("5")
    return _memory("VmRSS")


def peak() -> int:
    return _memory("VmHWM")


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


@dataclass
class Case:
    """One call of ours beside its peers. `goal` is the least wanted ratio: their time over ours."""

    name: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    goal: float | None = None

    columns = ("Call", "Ours", "Fastest peer", "Peer", "Ratio", "Goal")

    def measure(self) -> list[str]:
        ours = best_time(self.ours)
        if not self.peers:
            return [duration(ours), "", "", "", ""]
        theirs, peer = min((_peer_time(call), name) for name, call in self.peers.items())
        ratio = theirs / ours
        goal = "" if self.goal is None else f"{self.goal:.2g}" + " (missed)" * (ratio < self.goal)
        return [duration(ours), peer, duration(theirs), f"{ratio:.2f}", goal]


@dataclass
class Usage:
    """A row that is no race with a peer. `cells` returns those after the name."""

    name: str
    columns: tuple[str, ...]
    cells: Callable[[], list[str]]

    def measure(self) -> list[str]:
        """In a new process, which has no freed memory to use again."""
        with ProcessPoolExecutor(1, get_context("spawn"), set_seed, (_seed,)) as pool:
            return pool.submit(self.cells).result()
