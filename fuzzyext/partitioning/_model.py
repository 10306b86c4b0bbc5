"""What a `Partition` knows, and how it classes new rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import Numbers
from fuzzyext._model.types import Floats, Indices, Integers
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate
from fuzzyext.partitioning._degrees import firmness_of, typicality, vote
from fuzzyext.partitioning._reference import Reference


class Belonging(NamedTuple):
    """An entry for each of some objects."""

    classes: Integers  # from 0, and a stray has one too
    strength: Floats
    lengths: Floats
    is_stray: NDArray[np.bool_]

    def take(self, chosen: Indices) -> "Belonging":
        return Belonging(*(field[chosen] for field in self))  # type: ignore[arg-type]


class Model(NamedTuple):
    objects: Belonging
    voters: Indices  # the first row of each distinct object that has any weight, ascending
    neighbours: int  # how many of them class a new row
    fences: Floats  # for each class, as are the next two
    representatives: Integers
    numbers: Integers  # the labels, ascending
    unused: int  # no label from here on was ever given, by this partition or by one that it is like
    noise: bool
    weights: Floats | None
    reference: Reference
    gaps: Floats | None = None  # kept in place of stored distances: see `gaps_to_classes`

    def labels_of(self, objects: Belonging) -> Integers:
        labels = self.numbers[objects.classes]
        if self.noise:
            labels[objects.is_stray] = -1
        return labels

    def classify(self, new: Numbers, call: Call) -> Belonging:
        return self.place(*self.reference.nearest(new, self.voters, self.neighbours, call), call)[0]

    def place(self, rows: Indices, distances: Floats, call: Call) -> tuple[Belonging, Indices]:
        """From new objects' nearest voters. Also gives each one's nearest in its own class."""
        around = self.objects.classes[rows]
        classes, shares, lengths = vote(around, distances, call)
        fences = self.fences[classes]
        counts = np.bincount(self.objects.classes[self.voters])
        firmness = firmness_of(self.fences, counts, self.neighbours)[classes]
        strength = shares * typicality(lengths, fences) * firmness
        found = Belonging(classes, strength, lengths, lengths > fences)
        is_known = distances[:, 0] == 0  # a copy of an object is classed as that object was
        for field, known in zip(found, self.objects.take(rows[is_known, 0]), strict=True):
            field[is_known] = known
        return found, rows[np.arange(len(rows)), (around == classes[:, None]).argmax(axis=1)]

    def gaps_to_classes(self, new: Numbers, call: Call) -> Floats:
        """The length from each new row to the nearest member of each class, strays aside."""
        count = len(self.numbers)
        advice = "labels, strength and predict need no such table"
        gaps = allocate((new.values.shape[0], count), "the table of memberships", advice)
        members = self.firm_voters()
        classes = self.objects.classes[members]
        for label in range(count):
            call.stage((label + 1) / count)
            gaps[:, label] = self.reference.nearest(new, members[classes == label], 1, call)[1][
                :, 0
            ]
        return gaps

    def firm_voters(self) -> Indices:
        return self.voters[~self.objects.is_stray[self.voters]]
