"""Chooses, from a sample, how wide rows are sketched. The choice sways the time alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _fuzzyext.groups.sketch import sketch_limit, sketches
from _fuzzyext.pairs.pairwise import pairwise
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._model.rows import UnitRows
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

Sketches = NDArray[np.int16]

_FEWEST_ROWS = 8192  # fewer are compared by an index in the time that this choice takes
_FEATURES = range(16, 8193)  # fewer suit an index's own boxes; more leave too small a sample
_SAMPLE_VALUES = 1 << 20  # some thousands of rows; the directions need not be accurate
_MOST_DIRECTIONS = 128  # by then a sketch costs about as much as the index's filter
_TRIAL_ROWS = 512  # on each side: enough pairs to show a share of one in ten thousand
MOST_SAMPLED = 6 * _TRIAL_ROWS  # the trial's rows, and those that the directions are fitted to
# Costs, in units of one leading coordinate for one pair.
_WHOLE_SKETCH_COST = 10_000  # a miss in the cache, and no box saves it
_MOST_UNDECIDED = 2e-3  # the share of pairs whose exact distances cost as much as the filter
_WHOLE_PER_LEADING = 4  # coordinates; enough to rule out nearly all that the leading ones pass


class Projection(NamedTuple):
    """How rows are sketched for one limit on their raw distance. See groups/sketch.pyx."""

    centre: Floats
    reach: float
    directions: Floats
    leading: int  # how many coordinates every pair is tested by

    def __call__(self, points: Points, call: Call) -> Sketches:
        return sketches(points, self.centre, self.reach, self.directions, call)

    def limit(self, raw: float) -> int:
        return sketch_limit(raw, self.reach, len(self.directions))


def fit_projection(points: Points, limit: float, count: int, call: Call) -> Projection | None:
    """For `count` rows like these. None unless sketches rule out enough pairs beyond the limit."""
    n, features = points.rows.shape
    if count < _FEWEST_ROWS or n < MOST_SAMPLED or features not in _FEATURES:
        return None
    if points.fold != Fold.SQUARES or not isinstance(points.rows, np.ndarray | UnitRows):
        return None
    generator = np.random.default_rng(0)
    fitted = max(_SAMPLE_VALUES // features, 2 * _MOST_DIRECTIONS)
    chosen = generator.choice(n, min(2 * _TRIAL_ROWS + fitted, MOST_SAMPLED, n), replace=False)
    left, right, sample = map(points.take, np.split(chosen, [_TRIAL_ROWS, 2 * _TRIAL_ROWS]))

    # Medians and quantiles, so that outliers cost the other rows no digits.
    rows = sample.dense()
    centre = np.median(rows[:_MOST_DIRECTIONS], axis=0)
    offsets = rows - centre
    lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    reach = 2 * float(np.quantile(lengths, 0.9))
    if reach < 1e-100:  # nearly all rows are equal, and squares this small may vanish
        return None
    offsets /= np.maximum(lengths, reach)[:, None]
    whole = Projection(centre, reach, _principal_directions(offsets, generator), 0)

    shares = _undecided_shares(whole, left, right, limit, call)
    if shares[-1] > _MOST_UNDECIDED:
        return None
    leading = 2 * np.arange(1, len(shares) + 1)
    best = leading.item((leading + _WHOLE_SKETCH_COST * shares).argmin())
    kept = max(_WHOLE_PER_LEADING * best, _FEATURES.start)
    return whole._replace(directions=whole.directions[:kept], leading=best)


def _principal_directions(offsets: Floats, generator: np.random.Generator) -> Floats:
    """The leading ones, roughly, by subspace iteration. As a matrix, their norm is at most 1."""
    count = min(offsets.shape[1], _MOST_DIRECTIONS) // 2 * 2
    rows = offsets.astype(np.float32)
    basis = generator.standard_normal((rows.shape[1], count))
    for _ in range(2):
        basis = np.linalg.qr((rows.T @ (rows @ basis.astype(np.float32))).astype(np.float64))[0]
    coordinates = rows @ basis.astype(np.float32)
    coordinates -= coordinates.mean(axis=0)
    directions = np.linalg.eigh(coordinates.T @ coordinates)[1].T[::-1] @ basis.T
    # No eigenvalue exceeds the largest sum of a row (Gershgorin), however the above was rounded.
    return directions / np.sqrt(np.abs(directions @ directions.T).sum(axis=1).max())


def _undecided_shares(
    projection: Projection, left: Points, right: Points, limit: float, call: Call
) -> Floats:
    """The share of pairs that are beyond the limit, yet pass by 2 coordinates, by 4, and so on."""
    raw = np.empty((_TRIAL_ROWS, _TRIAL_ROWS))
    pairwise(left._replace(finish=Finish.PLAIN), right._replace(finish=Finish.PLAIN), raw, call)
    a, b = (projection(side, call).T.astype(np.int32, order="C") for side in (left, right))
    i, j = np.nonzero(raw > limit)
    room, shares = np.full(len(i), projection.limit(limit), np.int32), np.empty(len(a) // 2)
    for k in range(0, len(a), 2):
        room -= (a[k, i] - b[k, j]) ** 2 + (a[k + 1, i] - b[k + 1, j]) ** 2
        passing = np.flatnonzero(room >= 0)
        i, j, room = i[passing], j[passing], room[passing]
        shares[k // 2] = len(passing) / raw.size
    return shares
