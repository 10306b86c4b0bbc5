"""The objects in a plane, coloured by class and paler where they belong less firmly."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import is_sparse
from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy._plots import AS_TEXT, COLOURS, GREY, axes_for, short
from fuzzyext.hierarchy._summary import counted
from fuzzyext.partitioning._model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DOTS = 20_000
_MOST_NAMES = 30
_ITERATIONS = 30  # a picture needs the plane, not its last digits


def _principal_plane(rows: Any) -> Floats:
    """By subspace iteration, which takes sparse rows as they are."""
    unit = abs(rows).max() or 1  # so that products stay in range
    rows = rows / unit
    mean = np.asarray(rows.mean(axis=0)).ravel()
    directions = np.random.default_rng(0).normal(size=(rows.shape[1], 2))
    for _ in range(_ITERATIONS):
        directions = np.linalg.qr(rows.T @ (rows @ directions - mean @ directions))[0]
    return (rows @ directions - mean @ directions) * unit


def draw_map(
    model: Model,
    classes: Integers,
    names: NDArray[Any],
    features: list[Any] | None,
    ax: "Axes | None",
) -> "Axes":
    recipe = model.reference.recipe
    if model.reference.rows is None or recipe.categories is not None or recipe.width < 2:
        raise ValueError("a map needs rows of two or more numbers; plot() draws any partition")
    named = model.representatives[:_MOST_NAMES]
    spaced = np.linspace(0, len(classes) - 1, min(len(classes), _MOST_DOTS)).round()
    shown = np.append(named, spaced.astype(np.int64))
    rows = model.reference.rows[shown].astype(np.float64)
    if recipe.width == 2 and not is_sparse(rows):
        plane, titles = rows, features or ["column 0", "column 1"]
        titles = [short(title) + ", scaled" * (recipe.scaling is not None) for title in titles]
        if getattr(recipe.metric, "name", None) in ("greatcircle", "haversine"):
            plane, titles = plane[:, ::-1], titles[::-1]  # north is up
    else:
        plane, titles = _principal_plane(rows), ["principal direction 1", "principal direction 2"]

    ax = axes_for(ax, 7, 6)
    palette = np.array([*COLOURS, GREY])
    colours = palette[np.where(classes[shown] < 0, -1, classes[shown] % len(COLOURS))]
    opacity, area = 0.15 + 0.85 * model.objects.strength[shown], np.clip(2e4 / len(shown), 2, 30)
    ax.scatter(plane[:, 0], plane[:, 1], area, colours, linewidths=0).set_alpha(opacity.tolist())
    frame = {"boxstyle": "round", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    for number, name, place in zip(model.numbers, names[named], plane, strict=False):
        ax.annotate(f"{number}: {short(name)}", place, ha="center", bbox=frame, **AS_TEXT)
    ax.set_xlabel(titles[0], **AS_TEXT)
    ax.set_ylabel(titles[1], **AS_TEXT)
    ax.set_title(counted(len(model.numbers), "class"))
    return ax
