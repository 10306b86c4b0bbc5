"""Whether two tied classes differ, and how well they hold together. docs/method.md has the reasons.

Each function takes arrays of `CLASS` records for the two sides, and of the `BORDER` between them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.graphs import BARS, Setting
from fuzzyext._model.types import Floats

Records = NDArray[Any]


def harmonic(a: Records, b: Records, field: str) -> Floats:
    """Near the lesser if they differ, and half of either if they are equal."""
    return a[field] * b[field] / (a[field] + b[field])


def _ratios(a: Records, b: Records, border: Records, field: str) -> tuple[Floats, Floats]:
    """How many times as dense as the border each side is."""
    at_border = border[field] / border["ties"]
    return a[field] / a["count"] / at_border, b[field] / b["count"] / at_border


def looseness(a: Records, b: Records, border: Records) -> Floats:
    """Least for small classes that share many of their ties, across a border as dense as they."""
    sharp, broad = (np.sqrt(np.multiply(*_ratios(a, b, border, at))) for at in ("sharp", "broad"))
    thinness = harmonic(a, b, "volume") / border["ties"]
    return np.sqrt(harmonic(a, b, "count") * sharp) * broad * thinness


def evidence(a: Records, b: Records, border: Records, setting: Setting) -> Floats:
    """For two classes: a thin neck with a sharp drop in density, or else a broad valley."""
    size = harmonic(a, b, "count")
    flatness = (a["flatness"] + b["flatness"]) / (a["count"] + b["count"])
    flatness = np.maximum(flatness, BARS.least_flatness)
    neck = np.log(harmonic(a, b, "volume") / border["ties"])
    neck -= BARS.surface * flatness * np.log(BARS.reach * size / setting.neighbours)
    # Logarithms of the border's length over the sides'. Divided by the flatness, they are those of
    # the sides' density over the border's.
    crack = np.log(np.multiply(*_ratios(a, b, border, "sharp"))) / 12
    valley = np.log(np.minimum(*_ratios(a, b, border, "broad"))) / 6
    weight, allowance = np.cbrt(size), BARS.allowance * setting.apart * flatness
    narrow = neck + crack * (BARS.step + BARS.crack * weight / flatness) - weight * allowance
    wide = valley / flatness - BARS.ripple * flatness * flatness - 3 * allowance
    return np.maximum(narrow, BARS.valley * weight * wide - BARS.wide_start)


def _rarity(count: Floats | int) -> Floats:
    """The greatest of so many normal deviates grows as this does."""
    return np.sqrt(np.log(count))


def bar(size: Floats, classes: int, setting: Setting) -> Floats:
    """The evidence that parts two classes, while there are so many."""
    chance = BARS.chance * _rarity(setting.objects / size) - BARS.relief * _rarity(2 * classes)
    return BARS.start + chance + BARS.scant * setting.neighbours / size


def doubt(found: Floats, size: Floats, setting: Setting) -> Floats:
    """With a given count, the odds against a split that has this evidence."""
    odds = found + BARS.credit - BARS.chance / 2 * _rarity(setting.objects / size)
    return np.exp(np.minimum(-odds, 600))
