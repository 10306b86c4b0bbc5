"""The classes within a distance, where distances can only be asked for a row at a time."""

import numpy as np

from fuzzyext._model.types import Integers, Measure
from fuzzyext._runtime.call import Call


def flood(measure: Measure, n: int, distance: float, call: Call) -> Integers:
    """Each class spreads from its first object. No pair is measured twice, or once it is joined."""
    labels, left = np.empty(n, np.int64), np.arange(n, dtype=np.int32)
    label = 0
    while len(left):
        reached, left = [left.item(0)], left[1:]
        for member in reached:  # which grows
            if not len(left):
                break
            close = measure(member, left) <= distance
            reached += left[close].tolist()
            left = left[~close]
            call.report(1 - (len(left) / n) ** 2)
        labels[reached] = label
        label += 1
    return labels
