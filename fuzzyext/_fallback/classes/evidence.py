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
    """Above 0 where the classes differ by more than chance."""
    size = harmonic(a, b, "count")
    flatness = (a["flatness"] + b["flatness"]) / (a["count"] + b["count"])
    flatness = np.maximum(flatness, BARS.least_flatness)
    neck = np.log(harmonic(a, b, "volume") / border["ties"])
    neck -= BARS.surface * flatness * np.log(BARS.reach * size / setting.neighbours)
    # A length to the power -6 becomes a density, which is a length to the power -1 / flatness.
    crack = np.log(np.multiply(*_ratios(a, b, border, "sharp"))) / (12 * flatness)
    valley = np.log(np.minimum(*_ratios(a, b, border, "broad"))) / (6 * flatness)
    weight, allowance = np.cbrt(size), BARS.allowance * setting.apart
    narrow = neck + BARS.crack * weight * (crack - allowance) + BARS.narrow_start
    ripple = BARS.ripple * flatness * flatness
    wide = BARS.valley * weight * (valley - allowance - ripple) + BARS.wide_start
    chance = BARS.chance * np.sqrt(np.log(setting.objects / size))
    return np.maximum(narrow, wide) - chance - BARS.scant * setting.neighbours / size
