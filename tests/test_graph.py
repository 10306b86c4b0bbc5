"""The graph algorithms on enough points to be settled block by block, against plain definitions."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapes import by_first_appearance

from _fuzzyext.graph.components import strongly_connect
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import LINK, from_array
from _fuzzyext.graph.merges import merge_list
from fuzzyext._runtime.call import Call

SIZE = 28_000  # three blocks and a part of one


def ring_with_chords(rng, span, weights):
    """Connected links, of which a larger span makes more cross between blocks."""
    links = np.empty(SIZE * 3 // 2, LINK)
    links["tail"] = np.append(np.arange(SIZE), rng.integers(SIZE, size=SIZE // 2))
    steps = np.append(np.ones(SIZE, int), rng.integers(-span, span, SIZE // 2))
    links["head"] = (links["tail"] + steps) % SIZE
    links["weight"] = links["early"] = rng.integers(weights, size=len(links))
    return rng.permutation(links)


def kruskal(links, names):
    """The numbers of the links that join classes, and the two least names of each join."""
    above = list(range(SIZE))

    def first(name):
        while above[name] != name:
            above[name] = above[above[name]]
            name = above[name]
        return name

    ends = np.column_stack([names[links["tail"]], names[links["head"]]]).tolist()
    joins = []
    for k in np.argsort(links["weight"], kind="stable").tolist():
        low, high = sorted(map(first, ends[k]))
        if low != high:
            above[high] = low
            joins.append((k, low, high))
    return np.transpose(joins)


def classes_at(links, weight):
    forth, back = links[links["early"] <= weight], links[links["weight"] <= weight]
    arcs = np.append(forth["tail"], back["head"]), np.append(forth["head"], back["tail"])
    graph = coo_array((np.ones(len(arcs[0])), arcs), shape=(SIZE, SIZE))
    return by_first_appearance(connected_components(graph, connection="strong")[1])


@pytest.mark.parametrize(("span", "weights"), [(300, 5), (2000, 10**9), (SIZE, 100)])
def test_forest_and_merges_follow_kruskal(rng, span, weights):
    links, order = ring_with_chords(rng, span, weights), rng.permutation(SIZE).astype(np.int32)
    kept, lows, highs = kruskal(links, order)
    forest = Forest(from_array(links), SIZE, Call(3))
    assert_array_equal(forest.links.to_array(), links[np.sort(kept)])
    weight = np.quantile(links["weight"], 0.7)
    labels = classes_at(links, weight)
    for a, b in zip(links["tail"][:3000].tolist(), links["head"][:3000].tolist(), strict=True):
        assert (forest.height_of([a, b]) <= weight) == (labels[a] == labels[b])

    parent, rank, values = merge_list(from_array(links), SIZE, 0, Call(3), order)
    assert_array_equal(parent[highs], lows)
    assert_array_equal(rank[highs], np.arange(SIZE - 1)[::-1])
    assert_array_equal(values[::-1], -links["weight"][kept])


def test_merges_along_one_chain_of_parents():
    links = np.empty(SIZE - 1, LINK)
    links["tail"], links["head"] = np.arange(SIZE - 1), np.arange(1, SIZE)
    links["tail"][1::2] = links["head"][1::2] = np.arange(2, SIZE, 2)
    links["tail"][1::2] -= 2  # a spine of even points, each with an odd one hanging from it
    links["weight"] = links["early"] = -links["head"] + 10_000.5 * (links["head"] % 2)
    _, lows, highs = kruskal(links, np.arange(SIZE))
    assert_array_equal(merge_list(from_array(links), SIZE, 0, Call(2))[0][highs], lows)


@pytest.mark.parametrize(
    ("span", "weights", "lead"), [(10, 12, 2), (300, 10**4, 50), (300, 100, 100), (SIZE, 100, 9)]
)
def test_strong_components(rng, span, weights, lead):
    links = ring_with_chords(rng, span, weights)
    links["early"] -= rng.integers(lead, size=len(links))
    chords = (links["head"] - links["tail"]) % SIZE != 1
    links["weight"][chords & (rng.random(len(links)) < 0.1)] = np.inf
    found = strongly_connect(from_array(links), SIZE, Call(3)).to_array()
    found = found[found["weight"] < np.inf]
    assert_array_equal(found["early"], found["weight"])
    for weight in np.linspace(0, weights, 13).round():
        assert_array_equal(classes_at(found, weight), classes_at(links, weight))
