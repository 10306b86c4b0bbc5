"""Fuzzy relations by their definitions."""

import numpy as np

from fuzzyext._call import Call
from fuzzyext._types import Reals


def close_max_min(relation: Reals, call: Call) -> None:
    """The max-min transitive closure, in place: Warshall's recurrence."""
    for k in range(len(relation)):
        np.maximum(relation, np.minimum(relation[:, k, None], relation[k]), out=relation)
        call.report(k / len(relation))
