"""Places and mixed tables."""

from functools import partial

import fastcluster
import numpy as np
import pandas as pd
from harness import Case, Usage, peak, points, reset_peak
from scipy.spatial.distance import pdist

import fuzzyext as fx

PLACES, ROWS, COLUMNS = 1_000_000, 20_000, 20


def _places(kind):
    """Latitudes and longitudes in degrees."""
    unit = points("uniform", PLACES, 2)
    places = np.column_stack([np.degrees(np.arcsin(2 * unit[:, 0] - 1)), 360 * unit[:, 1] - 180])
    if kind == "whole globe":
        return places
    towns, spread = {"1,000 towns": (1000, 0.2), "3 far cities": (3, 0.02)}[kind]
    return 0.9 * places[np.arange(PLACES) % towns] + spread * points("gaussian", PLACES, 2)


def _in_space(places):
    latitude, longitude = np.radians(places.T)
    across = np.cos(latitude)
    return np.column_stack(
        [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]
    )


def _table(gaps):
    """Twelve columns of numbers and eight of text."""
    X = points("uniform", ROWS, COLUMNS)
    frame = pd.DataFrame(X)
    for column in range(12, COLUMNS):
        frame[column] = np.array(list("abcde"))[(5 * X[:, column]).astype(int)]
    return frame.mask(np.abs(points("gaussian", ROWS, COLUMNS)) > 1.96) if gaps else frame


def _through_a_matrix(X):
    return fastcluster.linkage(pdist(X, "cityblock"), preserve_input=False)


def _gower_memory():
    frame = _table(gaps=True)
    before = reset_peak()
    fx.cluster(frame, metric="gower")
    return [f"{(peak() - before) / 1e6:.0f} MB", f"{4 * ROWS**2 / 1e6:,.0f} MB"]


def cases():
    for kind in "whole globe", "1,000 towns", "3 far cities":
        places = _places(kind)
        yield Case(
            f"`cluster` greatcircle, {PLACES:,} places, {kind}",
            partial(fx.cluster, places, metric="greatcircle"),
            {"ours, Euclidean in space": partial(fx.cluster, _in_space(places))},
            1 / 1.3,
        )
    peers = {"pdist, fastcluster": partial(_through_a_matrix, points("uniform", ROWS, COLUMNS))}
    name = f"`cluster` gower, {ROWS:,} x {COLUMNS}"
    for gaps in False, True:
        ours = partial(fx.cluster, _table(gaps), metric="gower")
        yield Case(name + ", 5% gaps" * gaps, ours, peers, 3)
    yield Usage(f"{name}, 5% gaps", ("Call", "Memory", "Condensed distances"), _gower_memory)
