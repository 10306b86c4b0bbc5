"""Pictures say what the hierarchy says."""

import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import fuzzyext as fx
from fuzzyext._model.merges import Merges
from fuzzyext.hierarchy._cuts import Cut
from fuzzyext.hierarchy._plots import draw_tree


@pytest.fixture
def ax():
    return Figure().add_subplot()


def tick_texts(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def test_paths_in_the_tree_meet_at_the_relation(backend, rng, ax):
    h = fx.cluster(rng.integers(0, 8, (25, 2)))
    h.plot(h.levels[3], ax=ax)
    order = list(map(int, tick_texts(ax)))
    lines = ax.collections[0].get_segments()
    relation = h.to_relation()

    def path(position):
        """The lines from a leaf to the root, which is the first line."""
        point, taken = (1, position), []
        while 0 not in taken:
            ending = (i for i, line in enumerate(lines) if tuple(line[2]) == point)
            taken.append(next(i for i in ending if i not in taken))
            point = tuple(lines[taken[-1]][0])
        return taken

    paths = [path(position) for position in range(25)]
    for a in range(25):
        for b in range(a):
            meeting = next(line for line in paths[a] if line in paths[b])
            assert lines[meeting][2, 0] == relation[order[a], order[b]]


def test_colours_are_the_classes(ax):
    h = fx.cluster(np.array([0, 20, 1, 21, 50.0])[:, None]).with_names("abcde")
    h.plot(n_clusters=2, min_size=2, ax=ax)
    a, b, c, d, e = (
        t.get_color() for t in sorted(ax.get_yticklabels(), key=lambda t: t.get_text())
    )
    assert a == c != b == d != e != a
    assert ax.get_title().endswith("1 object in none")


def test_a_large_tree_is_collapsed_around_its_cut(rng, ax):
    X = np.append(rng.normal(size=300), [40, 90])[:, None]
    fx.cluster(X).plot(n_clusters=3, max_leaves=8, ax=ax)
    assert len(tick_texts(ax)) == 8
    assert {"300", "301"} < set(tick_texts(ax))


def test_a_collapsed_branch_is_named_by_its_medoid(rng, ax):
    X = rng.normal(size=(60, 2)) + np.repeat([[0], [50]], 30, axis=0)
    h = fx.cluster(X).with_names(map(str, range(60)))
    totals = h.to_relation().sum(axis=1)
    for text, half in zip(
        tick_texts(h.plot(max_leaves=2, ax=ax)), np.split(totals, 2), strict=True
    ):
        name, _, rest = text.partition(" ")
        assert (totals[int(name)], rest) == (pytest.approx(half.max(), rel=1e-12), "+ 29 more")


def test_any_labels_and_scores_can_be_drawn(ax):
    h = fx.cluster(np.array([0, 1, 2, 20, 21, 22.0])[:, None])
    cut = Cut(h._joins, np.array([4, 1, 1, 4, 4, 4]))
    draw_tree(cut, h.names, 2, ax, score=np.array([0, 0, 1, 0, 1, 0.0]))
    assert tick_texts(ax) == ["3 objects around 2", "3 objects around 4"]
    assert len({"0.45", *(text.get_color() for text in ax.get_yticklabels())}) == 3
    assert ax.get_title().startswith("2 classes\n")


def test_a_cut_by_distance_is_drawn_in_distances(ax):
    fx.cluster([[0], [1], [3], [8]], method="global", decimals=0).plot(distance=2.5, ax=ax)
    assert (ax.get_xlabel(), ax.get_title()) == ("distance", "2 classes at distance 2")
    assert {line[2, 0] for line in ax.collections[0].get_segments()} == {0, 1, 2, 5}
    assert ax.get_xlim() == (5.2, 0)


def test_heat_map_is_the_reordered_relation(backend, rng, ax):
    h = fx.cluster(rng.integers(0, 8, (25, 2)))
    order = list(map(int, tick_texts(h.plot_relation(ax=ax))))
    np.testing.assert_array_equal(ax.images[0].get_array(), h.to_relation()[np.ix_(order, order)])


def test_counts(rng, ax):
    h = fx.cluster(rng.normal(size=(40, 2)))
    everything, large = (step.get_data() for step in h.plot_counts(min_size=3, ax=ax).patches)
    np.testing.assert_array_equal(everything.values, h.n_clusters)
    np.testing.assert_array_equal(everything.edges[1:], h.levels)
    assert large.values.tolist() == [h.cut(alpha, min_size=3).max() + 1 for alpha in h.levels]


@pytest.mark.parametrize("kind", ["plot", "plot_relation"])
def test_names_stay_text(ax, kind):
    h = fx.cluster([[0], [1], [3]]).with_names(["$x$", r"$\nonsense$", "_a"])
    file = BytesIO()
    with pyplot.rc_context({"svg.fonttype": "none"}):
        getattr(h, kind)(ax=ax).figure.savefig(file, format="svg")
    assert b">$x$<" in file.getvalue()


@pytest.mark.parametrize("n", [1, 2, 100_000])
def test_marks_are_bounded_for_the_deepest_tree(n):
    before = np.arange(-1, n - 1, dtype=np.int32)
    h = fx.Hierarchy(Merges(before.clip(0), before, 1 - (1 / np.arange(1, n + 1) - 1 / n)))
    tree, counts, relation = h.plot(), h.plot_counts(), h.plot_relation()
    assert len(tick_texts(tree)) == min(n, 50)
    assert ("logarithmic" in tree.get_xlabel()) == (n > 2)
    assert len(counts.patches[0].get_data().values) <= 8000
    assert len(relation.images[0].get_array()) == min(n, 600)
    pyplot.close("all")


@pytest.mark.parametrize(
    ("library", "use", "extra"),
    [
        ("matplotlib", "fx.cluster([[0]]).plot()", "plot"),
        ("sklearn", "import fuzzyext.sklearn", "sklearn"),
        ("polars", "from fuzzyext.cli import main; main(['-'])", "cli"),
    ],
)
def test_a_missing_library_names_its_extra(library, use, extra):
    code = f"import sys; sys.modules['{library}'] = None; import fuzzyext as fx; {use}"
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert f'{library} is not installed: run pip install ".[{extra}]"' in errors.splitlines()[-1]
