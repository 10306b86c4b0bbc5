"""Latitudes and longitudes as points on a sphere, whose chords a kd-tree can search."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._model.types import Floats


class Globe(NamedTuple):
    radius: float
    right_angle: float
    unit: str
    right_angle_text: str
    full_turn_text: str


GLOBES = {
    "greatcircle": Globe(6371.0088, 90.0, "degrees", "90", "360"),  # the Earth's mean, in km
    "haversine": Globe(1.0, math.pi / 2, "radians", "π/2", "2π"),
}

_STRIP = 4096  # places at a time, so that the many passes over them stay in the cache
_OVERSHOOT = 1 + 2.0**-23  # float32's π/2 is above the real one
_SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in range(8, 0, -1)]
_COSINE = [(-1) ** k / math.factorial(2 * k) for k in range(8, 0, -1)]
_QUARTER_SINES, _QUARTER_COSINES = np.array([[0.0, 1, 0, -1], [1, 0, -1, 0]])


def _series(coefficients: list[float], square: Floats) -> Floats:
    total = square * coefficients[0]
    for coefficient in coefficients[1:]:
        total += coefficient
        total *= square
    return total


def _sines_and_cosines(angles: Floats, right_angle: float) -> tuple[Floats, Floats]:
    """By Taylor's series, since `np.sin` differs between CPUs.

    Whole right angles are taken off first, and exactly. So all longitudes meet at a pole, and
    -180° is 180°.
    """
    quarters = np.rint(angles / right_angle)
    rest = (angles - quarters * right_angle) * (math.pi / 2 / right_angle)
    square = rest * rest
    sine, cosine = rest + rest * _series(_SINE, square), 1 + _series(_COSINE, square)
    quadrant = quarters.astype(np.intp) & 3
    along, across = _QUARTER_COSINES[quadrant], _QUARTER_SINES[quadrant]
    return sine * along + cosine * across, cosine * along - sine * across


def _refuse_range(table: Numbers, metric: str, limits: Floats) -> None:
    globe = GLOBES[metric]
    at = int((np.abs(table.values) > limits).argmax())
    other = next(name for name in GLOBES if name != metric)
    raise table.fault(
        table.values.flat[at],
        at,
        Argument("metric", metric),
        f" expects {globe.unit}: first the latitude, within ±{globe.right_angle_text}, and then "
        f"the longitude, within ±{globe.full_turn_text}. For {GLOBES[other].unit}, use ",
        Argument("metric", other),
    )


def on_sphere(table: Numbers, metric: str) -> Floats:
    """Finite places as rows of x, y and z."""
    places, globe = table.values, GLOBES[metric]
    if places.shape[1] != 2:
        raise InputError(
            Argument("metric", metric),
            f" needs two columns, latitude and longitude in {globe.unit}, but ",
            Argument(table.name),
            f" has {places.shape[1]}",
        )
    limits = np.array([1, 4]) * globe.right_angle * _OVERSHOOT
    out = np.empty((len(places), 3))
    for top in range(0, len(places), _STRIP):
        angles = np.array(places[top : top + _STRIP].T, np.float64, order="C")
        if (np.abs(angles).max(axis=1) > limits).any():
            _refuse_range(table, metric, limits)
        angles[0].clip(-globe.right_angle, globe.right_angle, out=angles[0])
        sines, cosines = _sines_and_cosines(angles, globe.right_angle)
        from_axis, points = globe.radius * cosines[0], out[top : top + _STRIP]
        points[:, 0], points[:, 1] = from_axis * cosines[1], from_axis * sines[1]
        points[:, 2] = globe.radius * sines[0]
    return out
