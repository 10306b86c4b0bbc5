"""Stored tables whose band outgrows its room, against SciPy's strong components."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from shapes import assert_same_hierarchy, by_first_appearance

import fuzzyext as fx
from fuzzyext._compiled import sparse as sparse_links
from fuzzyext._compiled import tables

pytestmark = pytest.mark.usefixtures("no_shortcut")


def _nested_orders(rng, n):
    """Each class is an order of smaller ones, closed into a cycle by a few weak arcs."""
    R = np.triu(rng.uniform(0.5, 1, (n, n)))
    for size, strength in (3, 0.9), (12, 0.6), (60, 0.3):
        R[np.arange(size - 1, n, size), np.arange(0, n - size + 1, size)] = strength
    return R


RELATIONS = {
    "random": lambda rng, n: rng.random((n, n)),
    "tied": lambda rng, n: rng.integers(-3, 4, (n, n)) ** 3 / 27 * (rng.random((n, n)) < 0.02),
    "acyclic": lambda rng, n: np.triu(rng.random((n, n))),
    "nearly an order": lambda rng, n: 1 / (1 + np.exp(np.subtract.outer(*[rng.random(n)] * 2))),
    "nested orders": _nested_orders,
}


@pytest.fixture(params=[0, 1, 10**6], ids=["no room", "little room", "room for all"])
def room(request, monkeypatch):
    monkeypatch.setattr(tables, "_LEAST_ROOM", 1)
    monkeypatch.setattr(tables, "_ROOM_PER_OBJECT", request.param)


@pytest.mark.parametrize("kind", RELATIONS)
def test_relations(room, rng, kind):
    shuffle = rng.permutation(240)
    R = RELATIONS[kind](rng, 240)[shuffle][:, shuffle].copy()
    np.fill_diagonal(R, 1)
    h = fx.cluster_relation(R, decimals=None)
    for level in h.levels[:: 1 + len(h.levels) // 20]:
        for alpha in level, min(np.nextafter(level, 2), 1):
            _, expected = connected_components(sparse.csr_array(alpha <= R), connection="strong")
            assert_array_equal(h.cut(alpha), by_first_appearance(expected))


@pytest.mark.parametrize("form", ["square", "condensed", "one-way", "function"])
@pytest.mark.parametrize("method", ["mutual", "global"])
def test_distances_with_an_empty_document(room, monkeypatch, using, rng, form, method):
    X = rng.normal(size=(90, 30))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    X[7] = 0
    D = fx.pairwise_distances(X).round(2)
    D *= 1 + np.tri(90) * (form == "one-way")
    options = {"metric": "precomputed", "method": method, "decimals": None}
    given = squareform(D) if form == "condensed" else D
    if form == "function":
        monkeypatch.setattr("fuzzyext._compiled.hierarchy._KEPT_DISTANCES", 0)
        given, options["metric"] = np.arange(90)[:, None], lambda a, b: D[int(a[0]), int(b[0])]
    with using("python"):
        expected = fx.cluster(given, **options)
    assert_same_hierarchy(fx.cluster(given, **options), expected)


def test_too_many_entries_are_refused_before_any_copy():
    R = sparse.coo_array((10**6, 10**6))
    R.data = np.broadcast_to(0.5, 2**32)
    R.coords = (np.broadcast_to(np.int32(1), 2**32),) * 2
    with pytest.raises(ValueError, match="4,294,967,296 entries; the limit is 2,000,000,000"):
        fx.cluster_relation(R)


def test_the_zeros_beside_negative_entries_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(sparse_links, "_MOST_LINKS", 250)
    R = sparse.csr_array(np.roll(np.eye(50), 1, axis=1) + np.roll(np.eye(50), -1, axis=1)) / 2
    assert len(fx.cluster_relation(R).levels) == 2
    with pytest.raises(ValueError, match=r"350 arcs.*the limit is 250"):
        fx.cluster_relation(-R)


@pytest.mark.parametrize("method", ["mutual", "reciprocal", "unilateral"])
def test_threads_share_the_steps_of_prim(rng, method):
    R = rng.integers(0, 5000, (2100, 2100)) / 5000
    np.fill_diagonal(R, 1)
    h = fx.cluster_relation(R, method=method, n_jobs=4)
    assert_same_hierarchy(h, fx.cluster_relation(R, method=method, n_jobs=1))
    arcs = {"mutual": R, "reciprocal": np.minimum(R, R.T), "unilateral": np.maximum(R, R.T)}[method]
    level = h.levels[len(h.levels) // 2]
    _, expected = connected_components(sparse.csr_array(arcs >= level), connection="strong")
    assert_array_equal(h.cut(level), by_first_appearance(expected))
