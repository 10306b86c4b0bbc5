"""The numbers of classes: in order of first appearance, or carried on from an earlier partition."""

import numpy as np

from fuzzyext._model.types import Integers
from fuzzyext.partitioning._model import Model

_LEAST_OVERLAP = 0.1  # the share of a class that must lie in an earlier one to carry it on


def by_first_appearance(model: Model) -> Integers:
    objects, count = model.objects, len(model.fences)
    rows = np.arange(len(objects.classes))
    firsts = np.full(count, len(rows))
    shown = ~objects.is_stray if model.noise else slice(None)
    np.minimum.at(firsts, objects.classes[shown], rows[shown])
    return firsts.argsort().argsort()


def carried_on(classes: Integers, earlier: Integers, fresh: Integers, unused: int) -> Integers:
    """Matches the pairs of a new and an earlier class, those that share the most objects first.

    `earlier` has each object's earlier label, or -1. Classes that are left take unused numbers,
    in the order of `fresh`.
    """
    known = earlier >= 0
    pairs, shared = np.unique(classes[known] * unused + earlier[known], return_counts=True)
    sizes, numbers, taken = np.bincount(classes), np.full(len(fresh), -1), set()
    for at in np.argsort(-shared, kind="stable").tolist():
        new, old = divmod(int(pairs[at]), unused)
        if numbers[new] < 0 and old not in taken and shared[at] >= _LEAST_OVERLAP * sizes[new]:
            numbers[new] = old
            taken.add(old)
    left = np.flatnonzero(numbers < 0)
    numbers[left[fresh[left].argsort()]] = np.arange(unused, unused + len(left))
    return numbers


def renumbered(model: Model, numbers: Integers) -> Model:
    """With these labels for its classes, which are put in their order."""
    before = numbers.argsort()
    return model._replace(
        objects=model.objects._replace(classes=before.argsort()[model.objects.classes]),
        fences=model.fences[before],
        representatives=model.representatives[before],
        numbers=numbers[before],
        unused=max(model.unused, int(numbers.max()) + 1),
    )
