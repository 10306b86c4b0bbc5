"""Nearest rows, from one index over the queries and the references."""

import numpy as np

from _fuzzyext.index.index import Index
from _fuzzyext.index.nearest import nearest_across
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call


def nearest(queries: Points, references: Points, call: Call) -> tuple[Indices, Floats]:
    border = len(queries.rows)
    if not border:
        return np.empty(0, np.int32), np.empty(0)
    both = queries._replace(rows=np.concatenate([queries.rows, references.rows]))
    rows, distances = nearest_across(Index(both, call, border), border)
    return rows - np.int32(border), distances
