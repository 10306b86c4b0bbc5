"""Merging leaves ragged borders. Votes along the ties move them into the valleys."""

from typing import NamedTuple

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.graphs import Ties
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.partitioning._graph import Network

_FEWEST_STEPS = 8  # enough to smooth a border in any dimension
_MOST_STEPS = 28  # more would hardly move a border, and each costs a pass along all borders


class Settled(NamedTuple):
    """By position."""

    labels: Indices
    shares: Floats  # of the votes, for the object's class
    hosts: Indices  # for an object that has changed class, a member that it follows; else itself


def settle(network: Network, labels: Indices, count: int, min_mass: float, call: Call) -> Settled:
    """A long vote, to cross a good part of a usual class, and then a short one."""
    vertices, n = network.vertices, len(labels)
    if count == 1:
        return Settled(labels, np.ones(n), np.arange(n, dtype=np.int32))
    # A random walk needs about this many steps to cross a class.
    crossing = network.neighbourhoods_across(n / count) ** 2
    first_steps = int(min(max(crossing, _FEWEST_STEPS), _MOST_STEPS))
    masses = np.bincount(labels, vertices.mass)
    voted = labels
    for steps in first_steps, _FEWEST_STEPS:
        # Large classes are too wide for a plain walk to find the valley, so their cores pull.
        pull = vertices.broad if steps == _MOST_STEPS else np.ones(n)
        # Without a handicap, a large class would swallow the small ones that it touches.
        handicaps = np.bincount(voted, minlength=count) / n
        voted, shares = _backend.active.classes.spread(
            network.ties, pull, voted, handicaps, steps, call
        )
    moved = np.flatnonzero(voted != labels)
    kept = masses - np.bincount(labels[moved], vertices.mass[moved], count)
    is_spared = (kept <= masses / 2) | (kept < min_mass)  # a vote moves borders, and ends no class
    spared = moved[is_spared[labels[moved]]]
    voted[spared], shares[spared] = labels[spared], 1 / 2
    hosts = _hosts(network.ties, vertices.rows, voted, voted != labels)
    adrift = np.flatnonzero(hosts < 0)
    voted[adrift], shares[adrift], hosts[adrift] = labels[adrift], 1 / 2, adrift
    return Settled(voted, shares, hosts)


def _hosts(ties: Ties, rows: Indices, labels: Indices, has_moved: np.ndarray) -> Indices:
    """Moved objects follow their strongest tie into their class, the nearest to it first.

    Those that no path within the class leads to an unmoved member get -1.
    """
    hosts = np.arange(len(labels), dtype=np.int32)
    moved = np.flatnonzero(has_moved)
    hosts[moved] = -1
    counts = ties.starts[moved + 1] - ties.starts[moved]
    tails = moved.repeat(counts)
    links = np.arange(len(tails)) + (ties.starts[moved + 1] - counts.cumsum()).repeat(counts)
    heads = ties.heads[links]
    within = labels[heads] == labels[tails]
    tails, heads, strengths = tails[within], heads[within], ties.strengths[links[within]]
    while (ready := np.flatnonzero(hosts[heads] >= 0)).size:
        ready = ready[np.lexsort((rows[heads[ready]], -strengths[ready], tails[ready]))]
        best = ready[np.diff(tails[ready], prepend=-1) > 0]
        hosts[tails[best]] = hosts[heads[best]]
        waiting = hosts[tails] < 0
        tails, heads, strengths = tails[waiting], heads[waiting], strengths[waiting]
    return hosts
