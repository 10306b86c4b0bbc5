"""The passes over wide points, which share one survey of all pairs (index/survey.pyx).

Its far lists give the row maxima, and its near lists the light links. The band's search then needs
a point only where its limit is above the point's *floor*, below which all pairs were listed. With
the points in the order of their classes, those limits are as low as the forest allows.
"""

import numpy as np

from _fuzzyext.fuzzy.listed import class_order, islands, listed_links
from _fuzzyext.fuzzy.weights import by_row
from _fuzzyext.graph.band import band_of
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links, Pairing
from _fuzzyext.index.index import Index
from _fuzzyext.index.pivots import nearest_pivots, suits_pivots
from _fuzzyext.index.survey import Survey, repays
from _fuzzyext.index.surveyed import surveyed_farthest
from fuzzyext._compiled.indexed import IndexedPairs
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

# The places of the near lists that the first search takes. Their forest makes most of the later
# ones redundant before they are measured.
_FIRST_PLACES = 2
_POINTS_PER_PIVOT = 96  # a group as large as a leaf then seldom lacks one; it costs 2% of the pass
# Bridges are poor links. The band soon finds better ones, which the forest should take in early.
_ROOM_AFTER_BRIDGES = 1 / 64
_WINDOWS = 16  # so that a window's points join at like weights, and it still has several leaves


def _list_lengths(features: int) -> tuple[int, int]:
    """Near and far. Longer lists leave fewer points in doubt, but these weigh as much as codes."""
    return min(max(features // 64 * 8, 24), 64), 16 if features >= 128 else 8


def _band_order(forest: Forest, divisors: Floats) -> Indices:
    """By class and then, within a window, by divisor: a leaf's greatest one sets its limits."""
    order, stretches = class_order(forest)
    windows = np.arange(len(order)) * _WINDOWS // len(order)
    return order[np.lexsort((divisors[order], windows, stretches))]


def _rough_tree(few: Index, divisors: Floats, pairing: Pairing, names: Indices) -> Links:
    """Seeds that connect a few points, between their names. Both arrays go by row."""
    pairs = IndexedPairs(few)
    pairs.weigh(pairing, divisors[few.order])
    return by_row(pairs.seeds(Call(1)), names[few.order], np.arange(len(few), dtype=np.int32))


def by_pivots(points: Points, index: Index, call: Call) -> Index:
    """The same points, with each group of them in a run of leaves if that can be had cheaply."""
    if not suits_pivots(index):
        return index
    pivots = np.arange(0, len(index), _POINTS_PER_PIVOT, dtype=np.int32)
    few = Index(points.take(index.order[pivots]), quiet := Call(call.threads))
    places = np.arange(len(pivots), dtype=np.int32)
    tree = _rough_tree(few, np.ones(len(pivots)), Pairing.RECIPROCAL, places)
    order, _ = class_order(Forest(tree, len(pivots), quiet))
    nearest = nearest_pivots(index, pivots[order])
    return index.rearranged(nearest.argsort(kind="stable").astype(np.int32))


def pairs_of(points: Points, call: Call, *, with_maxima: bool = True) -> IndexedPairs:
    index = Index(points, call.stage(0.05))
    if not repays(index):
        return IndexedPairs(index)
    index = by_pivots(points, index, call)
    call.stage(0.75)
    near, far = _list_lengths(points.rows.shape[1])
    return SurveyedPairs(points, index, Survey(index, near, far if with_maxima else 0), near)


class SurveyedPairs(IndexedPairs):
    """Links keep the positions of the surveyed index as their numbers."""

    def __init__(self, points: Points, index: Index, survey: Survey, near: int) -> None:
        super().__init__(index)
        self._points, self._places = points, iter([(0, _FIRST_PLACES), (_FIRST_PLACES, near)])
        self._survey: Survey | None = survey
        self.seeks_camps = False  # the last index has its points in the order of their classes
        self._found: list[Links] = []
        self._share_of_room = 1.0

    def maxima(self, overall: bool, call: Call) -> Floats:
        assert self._survey is not None
        return surveyed_farthest(self._survey)

    def seeds(self, call: Call) -> Links:
        """None: the first searches find better ones, and connect all points before the last."""
        return Links()

    def search(self, forest: Forest, room: int, call: Call) -> tuple[Links, bool]:
        """Measuring a pair is dear, so each search is told of the links that the lists gave."""
        self.known = band_of(self._found, forest, self.pairing == Pairing.MUTUAL)
        if self._survey is None:
            self._share_of_room = min(4 * self._share_of_room, 1)
        elif places := next(self._places, None):
            self._found.append(listed_links(self._survey, self.weights, self.known, *places))
            return self._found[-1], False
        elif len(forest.links) < self.size - 1:
            self._share_of_room = _ROOM_AFTER_BRIDGES
            chosen = islands(forest)
            few = Index(self._points.take(self.index.order[chosen]), Call(call.threads))
            return _rough_tree(few, self._divisors[chosen], self.pairing, chosen), False
        else:
            self._names = order = _band_order(forest, self._divisors)
            self.index, self._survey = self._survey.floored_index(order), None
            self.weigh(self.pairing, self._divisors[order])
        return super().search(forest, int(room * self._share_of_room), call)

    def release(self) -> None:
        super().release()
        del self._found, self.known
