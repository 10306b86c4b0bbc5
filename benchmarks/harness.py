"""What every benchmark shares: its inputs, its clock and its row in the report."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

KINDS = ("gaussian", "uniform", "clustered")
SEED = 0  # the command's --seed replaces it


def points(kind: str, n: int, features: int) -> np.ndarray:
    rng = np.random.default_rng([SEED, n, features])
    if kind == "uniform":
        return rng.random((n, features))
    rows = rng.normal(size=(n, features))
    if kind == "clustered":
        rows += rng.uniform(-10, 10, (20, features))[rng.integers(20, size=n)]
    return rows


@dataclass
class Case:
    """One call of ours beside its peers. `goal` is the least wanted ratio, peer's time over ours."""

    name: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    goal: float | None = None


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


def report(case: Case) -> str:
    """A Markdown table row: call, our time, the fastest peer, its time, ratio, goal."""
    ours = best_time(case.ours)
    if not case.peers:
        return f"| {case.name} | {duration(ours)} | | | | |"
    theirs, peer = min((_peer_time(call), name) for name, call in case.peers.items())
    ratio = theirs / ours
    goal = "" if case.goal is None else f"{case.goal:.2g}" + " (missed)" * (ratio < case.goal)
    return (
        f"| {case.name} | {duration(ours)} | {peer} | {duration(theirs)} | {ratio:.2f} | {goal} |"
    )
