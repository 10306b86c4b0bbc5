"""Classes merge in rounds, each with the partner that costs it least."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._model.graphs import Choices, Order, Setting, rounded
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call
from fuzzyext.partitioning._bridges import Among, bridged
from fuzzyext.partitioning._graph import Network
from fuzzyext.partitioning._tree import Round

_MANY = 1 << 14  # so many classes are far smaller than any that stay, and may all merge at once
_SHARE = 8  # else a round merges about one class in so many; slower rounds find no better classes
_CANDIDATES = 256  # from here down a given count is reached by the evidence, which is dearer
_CANDIDATES_PER_CLASS = 4


class Merging:
    """The present classes, and the rounds that made them."""

    def __init__(self, network: Network, fewest: int, min_mass: float, call: Call) -> None:
        """The first round: each object joins its favourite, if that is at least as dense."""
        self._kernels, self._call = _backend.active.classes, call
        self._network, vertices = network, network.vertices
        self._setting = Setting(vertices.copies.sum(), network.neighbours, min_mass=min_mass)
        self._steps: list[Indices] = []  # each maps the classes before it to those after it
        self.rounds: list[Round] = []
        favourites, density = network.ties.favourites, vertices.sharp
        joins = (density[favourites] >= density) & (vertices.copies == 1)
        labels, count = self._join(favourites, _places(joins), -density, vertices.rows, fewest)
        self._graph = self._kernels.gather(network.ties, vertices, labels, count, call)

    def __len__(self) -> int:
        return len(self._graph.classes)

    def labels(self) -> Indices:
        """Each object's class. Classes are numbered by volume, which no order of rows changes."""
        labels = self._numbers()
        for step in reversed(self._steps):
            labels = labels[step]
        return labels

    def find_classes(self, wanted: int | None, among: Among) -> None:
        fewest, min_mass = wanted or 1, self._setting.min_mass
        candidates = max(_CANDIDATES, _CANDIDATES_PER_CLASS * wanted) if wanted else 1
        self._merge(Order.ALIKE, max(candidates, _MANY), at_once=True, fewest=fewest)
        parts = self._kernels.components(self._graph)
        largest = np.bincount(parts, self._graph.classes["count"]).max() / self._setting.objects
        self._setting = self._setting._replace(apart=min(2 * (1 - largest), 1))
        self._merge(Order.ALIKE, candidates)
        if parts.any():
            self._graph = bridged(self._graph, *self._peaks(), self._network.breadth(), among)
        if min_mass:
            # Light classes pair up first, or a few heavy ones would take all and leave too few.
            self._merge(Order.ALIKE, fewest, lights=2)
            self._merge(Order.DOUBTFUL, fewest, lights=1)
            if self._graph.classes["mass"].min() < min_mass:
                raise too_light(fewest, min_mass)
        if wanted:
            self._merge(Order.DOUBTFUL, wanted)

    def finish(self) -> None:
        """Merges what is left, for the top of the hierarchy."""
        self._merge(Order.DOUBTFUL, 1)

    def _peaks(self) -> tuple[Indices, Floats]:
        """The row of each class's densest object, and its density."""
        vertices, numbers = self._network.vertices, self._numbers()
        rows, densities = best_rows(self.labels(), vertices.broad, vertices.rows, len(self))
        return rows[numbers], densities[numbers]

    def _numbers(self) -> Indices:
        classes = self._graph.classes
        return np.lexsort((classes["first"], rounded(classes["volume"]))).argsort().astype(np.int32)

    def _merge(
        self, order: Order, goal: int, *, at_once: bool = False, fewest: int = 0, lights: int = 0
    ) -> None:
        """Goes on until no pair may merge, or `goal` is reached: exactly, unless `at_once`."""
        setting = self._setting._replace(lights=lights)
        while len(self) > goal:
            choices = self._kernels.choose(self._graph, order, setting, self._call)
            partners, costs, sizes, firsts = choices
            if at_once:  # a large class that followed a small one could be led across a valley
                joiners = _places((partners >= 0) & (2 * sizes[partners] >= sizes))
            else:
                joiners = self._kernels.undisturbed(sizes, partners, _cheapest(choices))
            if not len(joiners):
                return
            labels, count = self._join(partners, joiners, costs, firsts, fewest or goal)
            self._graph = self._kernels.contract(self._graph, labels, count, self._call)

    def _join(
        self,
        partners: Indices,
        joiners: Indices,
        costs: Floats,
        rows: Floats | Indices,
        fewest: int,
    ) -> tuple[Indices, int]:
        """Records a round, and gives the new class of each old one, and their number."""
        room = len(partners) - fewest
        if len(joiners) > room:
            joiners = joiners[np.lexsort((rows[joiners], costs[joiners]))]
        labels, joined = self._kernels.join(partners, joiners, room)
        self._steps.append(labels)
        self.rounds.append(Round(joined, partners, costs, rows))
        return labels, len(partners) - len(joined)


def _cheapest(choices: Choices) -> Indices:
    """The classes that offer a round's merges, in order. Most are offered from both sides."""
    partners, costs, sizes, firsts = choices
    count = max(int(np.count_nonzero(partners >= 0)) // _SHARE * 2, 1)
    offers = _places((costs <= np.partition(costs, count - 1)[count - 1]) & (partners >= 0))
    return offers[np.lexsort((firsts[offers], sizes[offers], costs[offers]))[:count]]


def best_rows(labels: Indices, scores: Floats, rows: Indices, count: int) -> tuple[Indices, Floats]:
    """For each class, the lowest of the rows that have its best score, and that score."""
    best, result = np.full(count, -np.inf), np.full(count, np.iinfo(np.int32).max, np.int32)
    np.maximum.at(best, labels, scores)
    winners = np.flatnonzero(scores == best[labels])
    np.minimum.at(result, labels[winners], rows[winners])
    return result, best


def too_light(count: int, min_mass: float) -> InputError:
    fault = f" is too large: no {count} classes of {min_mass:g} or more were found"
    return InputError(Argument("min_size"), fault)


def _places(chosen: np.ndarray) -> Indices:
    return np.flatnonzero(chosen).astype(np.int32)
