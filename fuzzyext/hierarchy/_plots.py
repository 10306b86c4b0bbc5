"""Pictures of a hierarchy. None draws more marks than can be told apart, whatever n is."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.extras import needs_extra
from fuzzyext.hierarchy._cuts import Cut
from fuzzyext.hierarchy._distances import DistanceJoins
from fuzzyext.hierarchy._joins import Joins
from fuzzyext.hierarchy._outline import Branch, classes_of, outline, representative
from fuzzyext.hierarchy._summary import counted, level_text, printable

with needs_extra("plot"):
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.collections import LineCollection
    from matplotlib.colors import TABLEAU_COLORS, FuncNorm
    from matplotlib.ticker import LogLocator, MaxNLocator

GREY = "0.45"
COLOURS = [colour for colour in TABLEAU_COLORS if colour != "tab:gray"]
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": 8}
_CROWDED = 20  # the span of the levels over their median distance from the last
_LONGEST_NAME = 32
_MOST_NAMES = 50
_MOST_PIXELS = 600
_MOST_STEPS = 4000


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    return ax or pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def short(name: object) -> str:
    text, half = printable(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def _leaf_text(leaf: Branch, name: object) -> str:
    if leaf.size == 1:
        return short(name)
    if isinstance(name, Integral):  # "7 + 40 more" would read as a sum
        return f"{leaf.size:,} objects around {name}"
    return f"{short(name)} + {leaf.size - 1:,} more"


class _Scale:
    """An axis of α, which ends at 1, or of distances, which end at 0.

    It is linear, or where the values crowd against that end, logarithmic in the way to it.
    """

    def __init__(self, values: Floats) -> None:
        self._end, self._of_distances = values[-1], values[-1] == 0
        self._direction = -1 if self._of_distances else 1
        self._span = abs(self._end - values[0]) or 1
        self._usual = abs(self._end - values[(len(values) - 1) // 2]) or 1
        self.is_stretched = self._span > _CROWDED * self._usual
        first, last = self.forward(values[0]), self.forward(self._end)
        self.left = float(self.inverse(first - 0.04 * (last - first or self._direction)))

    def forward(self, value: Any) -> Any:
        return np.arcsinh((value - self._end) / self._usual) if self.is_stretched else value

    def inverse(self, position: Any) -> Any:
        return self._end + np.sinh(position) * self._usual if self.is_stretched else position

    def mark(self, axis: Axis) -> None:
        name, remark = ("distance", "") if self._of_distances else ("α", " in 1 − α")
        axis.set_label_text(f"{name} (logarithmic{remark})" if self.is_stretched else name)
        axis.set_major_formatter("{x:.12g}")
        if self.is_stretched:
            few = self._span < 1000 * self._usual
            heights = LogLocator(subs=(1, 3) if few else (1,), numticks=7).tick_values(
                self._usual, self._span
            )
            shown = [*(h for h in heights if self._usual / 2 < h <= self._span), 0]
            axis.set_ticks([self._end - self._direction * h for h in shown])

    def lay_along(self, ax: Axes) -> None:
        if self.is_stretched:
            ax.set_xscale("function", functions=(self.forward, self.inverse))
        self.mark(ax.xaxis)
        ax.set_xlim(self.left, self._end)


def draw_tree(
    cut: Cut, names: NDArray[Any], max_leaves: int, ax: Axes | None, score: Floats | None = None
) -> Axes:
    """The tree of a cut, in the colours of its labels, which need not be those of a level.

    A collapsed branch is named by its member with the best `score`; by default, its most central.
    """
    joins = cut.joins
    leaves, forks = outline(joins, cut.labels, max_leaves)
    classes, palette = classes_of(leaves, forks, cut), {-1: GREY}

    def colour(branch: Branch) -> str:
        return palette.setdefault(classes[branch], COLOURS[(len(palette) - 1) % len(COLOURS)])

    if isinstance(joins, DistanceJoins):
        quantity, values = "distance", joins.distances
        scale = _Scale(values[[*(fork.stem.ends for fork in reversed(forks)), -1]])
    else:
        quantity, values = "α =", joins.levels
        scale = _Scale(values)
    ax = axes_for(ax, 7, 1.4 + 0.15 * max(len(leaves), 10))
    scale.lay_along(ax)
    score = joins.centrality() if score is None else score
    texts = [_leaf_text(leaf, names[representative(leaf, joins, score)]) for leaf in leaves]
    ax.yaxis.tick_right()
    ax.set_yticks(range(len(leaves)), texts, **AS_TEXT)
    for text, leaf in zip(ax.get_yticklabels(), leaves, strict=True):
        text.set_color(colour(leaf))

    root = forks[-1].stem if forks else leaves[0]
    starts = {root: (scale.left, root.position)}
    for stem, limbs in forks:
        starts |= dict.fromkeys(limbs, (values[stem.ends], stem.position))
    lines = [
        [(x, y), (x, branch.position), (values[branch.ends], branch.position)]
        for branch, (x, y) in starts.items()
    ]
    colours = list(map(colour, starts))
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=1.3, clip_on=False))

    title = counted(int(np.count_nonzero(np.bincount(cut.labels + 1)[1:])), "class")
    if cut.level is not None:
        ax.axvline(values[cut.level], color="black", linestyle="--", linewidth=0.8, zorder=1)
        title += f" at {quantity} {level_text(values[cut.level])}"
    if unclassed := int((cut.labels < 0).sum()):
        title += f", {counted(unclassed, 'object')} in none"
    if len(leaves) < joins.n:
        title += f"\n{len(leaves)} main branches of {joins.n:,} objects"
    ax.set(ylim=(len(leaves) - 0.3, -0.7), title=title)
    ax.tick_params(axis="y", length=0)
    ax.spines[["left", "top", "right"]].set_visible(False)
    return ax


def _visible_levels(joins: Joins, scale: _Scale) -> Integers:
    """Every level that a picture can tell from the next, along either axis."""
    along = scale.inverse(np.linspace(scale.forward(scale.left), scale.forward(1), _MOST_STEPS))
    across = np.geomspace(1, len(joins.levels), _MOST_STEPS).round().astype(np.int64) - 1
    return np.union1d(joins.levels.searchsorted(along), across)


def draw_counts(joins: Joins, min_size: int, ax: Axes | None) -> Axes:
    ax = axes_for(ax, 7, 4)
    scale = _Scale(joins.levels)
    shown = _visible_levels(joins, scale)
    scale.lay_along(ax)
    edges = np.append(scale.left, joins.levels[shown])
    for size in sorted({1, min_size}):
        label = f"of {size:,} or more" if size > 1 else "all"
        ax.stairs(joins.large_counts(size)[shown], edges, baseline=None, label=label, linewidth=1.5)
    if min_size > 1:
        ax.legend()
    if joins.counts[-1] > _MOST_NAMES:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(ylabel="classes")
    ax.grid(alpha=0.3)
    return ax


def draw_relation(joins: Joins, names: NDArray[Any], ax: Axes | None) -> Axes:
    n, line = joins.n, joins.line
    # The value of two objects is the least of the levels between neighbours from one to the other.
    sampled = np.linspace(0, n - 1, min(n, _MOST_PIXELS)).round().astype(np.int64)
    between = np.minimum.reduceat(joins.levels[joins.rank[line[1:]]], sampled[:-1])
    image = np.ones((len(sampled), len(sampled)))
    for i in range(len(between)):
        image[i, i + 1 :] = image[i + 1 :, i] = np.minimum.accumulate(between[i:])

    ax = axes_for(ax, 8, 7)
    extent = (-0.5, n - 0.5, n - 0.5, -0.5)
    scale = _Scale(joins.levels)
    shades = FuncNorm((scale.forward, scale.inverse), scale.left, 1)
    picture = ax.imshow(image, cmap="Blues", norm=shades, extent=extent, interpolation="nearest")
    scale.mark(ax.figure.colorbar(picture, ax=ax, shrink=0.8).ax.yaxis)
    if n <= _MOST_NAMES:
        texts = [short(name) for name in names[line]]
        ax.set_xticks(range(n), texts, rotation=90, **AS_TEXT)
        ax.set_yticks(range(n), texts, **AS_TEXT)
    else:
        ax.set(xlabel="objects, in the order of the tree")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.yaxis.set_major_formatter("{x:,.0f}")
    return ax
