"""The shortcut for a few objects, as pipelines cluster them once for each group."""

import numpy as np

from _fuzzyext.fuzzy.few import few_merges
from _fuzzyext.pairs.pairwise import pairwise
from _fuzzyext.pairs.symmetry import is_symmetric
from fuzzyext._compiled.passes import pairing_of
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Method
from fuzzyext._runtime.call import Call

MOST_OBJECTS = 400  # about here the general passes catch up, for points in the plane


def few_points(points: Points, method: Method, call: Call) -> Separations | None:
    n = len(points.rows)
    if n > MOST_OBJECTS:
        return None
    distances = np.empty((n, n))
    pairwise(points, points, distances, call)
    return _merges(distances, n, method)


def few_distances(distances: Floats, method: Method, call: Call) -> Separations | None:
    n = objects_in(distances)
    if n > MOST_OBJECTS or (distances.ndim == 2 and not is_symmetric(distances, 0, call)):
        return None
    return _merges(distances, n, method)


def _merges(distances: Floats, n: int, method: Method) -> Separations | None:
    overall = method == "global"
    found = few_merges(distances, n, pairing_of(method, not overall), overall)
    return found and Separations(Merges(*found[0]), found[1], not overall)
