import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform

import fuzzyext as fx
from _fuzzyext.simd import dispatch
from fuzzyext._compiled import few
from fuzzyext._compiled import trees as compiled

CENTRED = ["centroid", "median", "ward"]
METHODS = ["single", "complete", "average", "weighted", *CENTRED]


@pytest.fixture(params=["python", "one by one", "rounds", "scan", "kd-tree", "codes"])
def route(request, using, monkeypatch):
    """Sends small inputs down each of the paths that large ones take."""
    monkeypatch.setattr(compiled, "_NARROW", 10**6 if request.param == "scan" else 0)
    if request.param != "one by one":
        monkeypatch.setattr(few, "MOST_OBJECTS", 0)
    if request.param == "codes":
        monkeypatch.setattr(compiled, "_FEWEST_FOR_CODES", 0)
        monkeypatch.setattr(compiled, "_ROWS_PER_COLUMN", 0)
    if request.param == "kd-tree":
        monkeypatch.setattr(compiled, "_ROWS_PER_ORTHANT", 0)
    if request.param == "rounds":
        monkeypatch.setattr(compiled, "_FEWEST_FOR_ROUNDS", 3)
    with using("python" if request.param == "python" else "compiled"):
        yield


def assert_same_tree(actual, expected, rtol=1e-12):
    assert_array_equal(actual[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    assert_allclose(actual[:, 2], expected[:, 2], rtol=rtol)


def class_distances(X, D, shares, method):
    """By definition, not by update. A row of `shares` spreads a class over its objects."""
    inside = shares > 0
    if method in ("single", "complete"):
        fold, blank = (np.min, np.inf) if method == "single" else (np.max, 0)
        to_objects = fold(np.where(inside[:, :, None], D, blank), axis=1)
        return fold(np.where(inside[None], to_objects[:, None], blank), axis=2)
    if method in ("average", "weighted"):
        return shares @ D @ shares.T
    distances, sizes = cdist(shares @ X, shares @ X), inside.sum(axis=1)
    return distances * np.sqrt(2 / np.add.outer(1 / sizes, 1 / sizes) if method == "ward" else 1)


def replay(Z, X, method, D=None):
    """Every merge must be a closest pair of the classes that are left, at their distance."""
    n, D = len(Z) + 1, cdist(X, X) if D is None else D
    classes = dict(enumerate(np.eye(n)))
    for step, (a, b, height, size) in enumerate(Z):
        nodes = list(classes)
        distances = class_distances(X, D, np.array(list(classes.values())), method)
        np.fill_diagonal(distances, np.inf)
        pair = distances[nodes.index(a), nodes.index(b)]
        assert a < b
        assert_allclose([pair, distances.min()], height, rtol=1e-11, atol=1e-13)
        halves = (classes.pop(a) + classes.pop(b)) / 2
        assert size == np.count_nonzero(halves)
        classes[n + step] = halves if method in ("weighted", "median") else (halves > 0) / size
    if method not in ("centroid", "median"):
        assert (np.diff(Z[:, 2]) >= 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_same_matrix_as_scipy(route, rng, method):
    for n, features in (2, 1), (3, 2), (9, 1), (40, 7), (170, 2):
        X = rng.normal(size=(n, features))
        expected = hierarchy.linkage(X, method)
        assert_same_tree(fx.linkage(X, method), expected)
        assert_same_tree(fx.linkage(pdist(X), method), expected)
        assert_same_tree(fx.linkage(cdist(X, X), method, "precomputed"), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(2100, 2), (900, 9), (500, 60)])
def test_larger_inputs_on_every_instruction_set_and_thread_count(using, rng, method, shape):
    X = rng.normal(size=shape) * rng.lognormal(size=(shape[0], 1))
    expected = hierarchy.linkage(X, method)
    for y in X, pdist(X):
        assert_same_tree(fx.linkage(y, method), expected)
    for y in X.round(), pdist(X.round()):
        threaded = fx.linkage(y, method, n_jobs=5)
        for simd in dispatch.available():
            with using(simd):
                assert_array_equal(fx.linkage(y, method, n_jobs=1), threaded)


def test_a_scan_shared_among_threads(rng):
    X = rng.normal(size=(9100, 8)).round(1)
    assert_array_equal(*(fx.linkage(X, "ward", n_jobs=threads) for threads in (1, 3)))


OF_MEANS = [*((m, "euclidean") for m in CENTRED), ("average", "cosine"), ("average", "sqeuclidean")]


@pytest.mark.parametrize(("method", "metric"), OF_MEANS)
def test_wide_rows_in_linear_memory(using, rng, method, metric):
    n = 1300
    X = rng.normal(size=(n, 41)) / np.arange(1, 42)
    X[: n // 4] += 300  # too far from the rest for the codes to tell these rows apart
    for y in X.astype(np.float32), X:
        expected = hierarchy.linkage(
            fx.pairwise_distances(y, metric=metric)[np.triu_indices(n, 1)], method
        )
        tracemalloc.start()
        Z = fx.linkage(y, method, metric, n_jobs=3)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < n * n * 2
        assert_same_tree(Z, expected, 1e-11)
    for tied in X.round(1), X > 0:
        threaded = fx.linkage(tied, method, metric, n_jobs=3)
        for simd in dispatch.available():
            with using(simd):
                assert_array_equal(fx.linkage(tied, method, metric, n_jobs=1), threaded)


@pytest.mark.parametrize("route", ["codes"], indirect=True)
@pytest.mark.parametrize(("method", "metric"), OF_MEANS)
def test_codes_find_closest_pairs_among_ties_and_weights(route, rng, method, metric):
    for X in rng.integers(1, 4, (70, 3)), np.eye(40), rng.random((40, 64)) < 0.5:
        replay(fx.linkage(X, method, metric), X * 1.0, method, cdist(X, X, metric))
    X, weights = rng.normal(size=(60, 9)), rng.integers(1, 9, 60)
    of_copies = hierarchy.linkage(X.repeat(weights, 0), method, metric)[-59:, 2]
    assert_allclose(fx.linkage(X, method, metric, sample_weight=weights)[:, 2], of_copies, 1e-11)


def test_rounds_in_the_kd_tree(rng):
    X, weights = rng.normal(size=(2100, 2)), rng.integers(1, 3, 2100)
    of_copies = hierarchy.linkage(X.repeat(weights, 0), "ward")[-2099:, 2]
    assert_allclose(fx.linkage(X, "ward", sample_weight=weights)[:, 2], of_copies, 1e-11)
    for tied in rng.normal(size=(20_000, 2)).round(2), np.arange(3000.0)[:, None]:
        Z = fx.linkage(tied, "ward", n_jobs=3)
        assert_array_equal(Z, fx.linkage(tied, "ward", n_jobs=1))
        assert (np.diff(Z[:, 2]) >= 0).all()
        # Each merge adds half of its squared height to the sum of squares.
        assert np.square(Z[:, 2]).sum() / 2 == pytest.approx(tied.var(axis=0).sum() * len(tied))
        assert fx.cut_tree(Z, height=0).max() + 1 == len(np.unique(tied, axis=0))


@pytest.mark.parametrize("method", METHODS)
def test_every_merge_of_tied_data_is_a_closest_pair(route, rng, method):
    lattice = np.indices((9, 9)).reshape(2, -1).T
    star = np.vstack([np.zeros(12), np.eye(12)])
    for X in rng.integers(3, size=(30, 2)), rng.permutation(lattice) / 10, star, np.ones((9, 2)):
        replay(fx.linkage(X, method, "euclidean"), X, method)
        replay(fx.linkage(pdist(X), method), X, method)


@pytest.mark.parametrize("method", METHODS)
def test_distances_that_all_favour_the_same_hubs(route, rng, method):
    radii = np.sort(rng.random(150))[::-1]
    first, second = np.triu_indices(150, 1)
    d = 1 + radii[second] + 1e-5 * rng.random(len(first))
    assert_same_tree(fx.linkage(d, method), hierarchy.linkage(d, method))


@pytest.mark.parametrize("method", ["complete", "weighted"])
def test_hubs_with_ties(route, rng, method):
    _, second = np.triu_indices(90, 1)
    d = 200 - second + rng.integers(2, size=len(second)) / 4
    replay(fx.linkage(d, method), None, method, squareform(d))


@pytest.mark.parametrize("method", METHODS)
def test_offsets_and_scales_cost_no_digits(route, rng, method):
    X = rng.integers(2**20, size=(90, 2)) / 2**20
    expected = hierarchy.linkage(X, method)
    assert_same_tree(fx.linkage(X + 1.7e9, method), expected)
    for unit in 1e200, 1e-200:
        assert_same_tree(fx.linkage(X * unit, method), expected * [1, 1, unit, 1])
        assert_same_tree(fx.linkage(pdist(X) * unit, method), expected * [1, 1, unit, 1])
    apart = fx.linkage(np.vstack([X - 1.7e9, X + 1.7e9]), method)
    assert_allclose(np.sort(apart[:-1, 2]), np.sort(expected[:, 2]).repeat(2), rtol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_geometric_points_keep_their_smallest_distances(route, method):
    X = 8.0 ** -np.arange(300)[::-1, None]
    Z = fx.linkage(X, method)
    assert Z[0, 2] == X[1] - X[0]
    assert_array_equal(Z[:, 3], np.arange(2, 301))


def test_heights_that_overflow_are_refused(backend):
    X = np.repeat([[0.0], [1e308]], 20, axis=0)
    assert fx.linkage(X, "average")[-1, 2] == 1e308
    for y in X, pdist(X, "cityblock"):
        with pytest.raises(ValueError, match="overflow"):
            fx.linkage(y, "ward")


@pytest.mark.parametrize("method", CENTRED)
def test_many_duplicates_in_linear_memory(rng, method):
    distinct = rng.normal(size=(300, 2))
    X = rng.permutation(distinct.repeat(256, axis=0))
    tracemalloc.start()
    Z = fx.linkage(X, method)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500 * len(X)
    assert not Z[:-299, 2].any()
    factor = 16 if method == "ward" else 1
    assert_allclose(Z[-299:, 2], factor * hierarchy.linkage(distinct, method)[:, 2], rtol=1e-12)


def test_agriculture(backend):
    """agnes(agriculture) in the R package cluster; the data are Kaufman and Rousseeuw's."""
    x = [16.8, 21.3, 18.7, 5.9, 11.4, 17.8, 10.9, 16.6, 21.0, 16.4, 7.8, 14.0]
    y = [2.7, 5.7, 3.5, 22.2, 10.9, 6.0, 14.0, 8.5, 3.5, 4.3, 17.4, 2.3]
    merges = [(-1, -10), (-2, -9), (1, -3), (3, -6), (-5, -7), (4, -12), (6, 2), (-4, -11)]
    merges += [(7, -8), (8, 5), (9, 10)]
    banner = [1.64924, 2.24836, 2.76918, 4.02677, 4.78835, 2.22036, 5.29409, 14.77963, 5.16236]
    banner += [8.55075, 3.14006]
    Z = fx.linkage(np.column_stack([x, y]), "average")
    nodes = [sorted(-k - 1 if k < 0 else k + 11 for k in merge) for merge in merges]
    assert_array_equal(Z[:, :2], nodes)
    assert_allclose(Z[:, 2], sorted(banner), atol=5e-6)


@pytest.mark.parametrize(
    "metric", ["cityblock", "cosine", "sqeuclidean", lambda u, v: max(abs(u - v))]
)
@pytest.mark.parametrize("method", ["single", "average"])
def test_metrics(backend, rng, method, metric):
    X = rng.normal(size=(30, 4))
    assert_same_tree(fx.linkage(X, method, metric), hierarchy.linkage(X, method, metric), 1e-10)


def test_minkowski_takes_its_power(backend, rng):
    X = rng.normal(size=(30, 4))
    expected = hierarchy.linkage(pdist(X, "minkowski", p=3), "complete")
    assert_same_tree(fx.linkage(X, "complete", "minkowski", p=3), expected)


def between_means(A, B):
    return np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))


@pytest.mark.parametrize(
    ("function", "method"),
    [(between_means, "centroid"), (lambda A, B: cdist(A, B).max(), "complete")],
)
def test_a_function_of_two_classes(backend, rng, function, method):
    X = rng.normal(size=(35, 3))
    assert_same_tree(fx.linkage(X, function), hierarchy.linkage(X, method))


def test_a_faulty_function(backend):
    X = np.arange(8.0).reshape(4, 2) ** 2
    for value in np.nan, -1, np.inf, None:
        with pytest.raises(ValueError, match=r"gave .* classes of row 0 and row 2"):
            fx.linkage(
                X,
                lambda A, B, value=value: (
                    value if len(A) > 1 and B[0, 0] == 16 else between_means(A, B)
                ),
            )
    with pytest.raises(ZeroDivisionError):
        fx.linkage(X, lambda A, B: 1 / (2 - len(A)))
    with pytest.raises(ValueError, match="read-only"):
        fx.linkage(X, lambda A, B: A.fill(0))


def test_scipys_forms_of_input(backend, rng):
    X = rng.integers(1000, size=(15, 3))
    d, expected = pdist(X), hierarchy.linkage(X, "average")
    frozen = d.copy()
    frozen.setflags(write=False)
    rows = X.tolist(), np.asfortranarray(X), X.astype(">f4"), pd.DataFrame(X)
    for y in *rows, d.tolist(), tuple(d), frozen, d.repeat(2)[::2], pd.Series(d):
        assert_same_tree(fx.linkage(y, "average", "euclidean", False), expected)
    assert_same_tree(fx.linkage(X), hierarchy.linkage(X))


def leaf_orders(Z, node):
    if node <= len(Z):
        return [[node]]
    left, right = (leaf_orders(Z, int(child)) for child in Z[node - len(Z) - 1, :2])
    return [order for a in left for b in right for order in (a + b, b + a)]


def path_length(D, order):
    return D[order[:-1], order[1:]].sum()


@pytest.mark.parametrize("n", [1, 2, 3, 6, 10])
@pytest.mark.parametrize("method", ["single", "centroid", "ward", between_means])
def test_optimal_ordering_is_the_best_of_all_flips(backend, rng, n, method):
    X = rng.integers(6, size=(n, 2))
    D, plain = cdist(X, X), fx.linkage(X, method)
    Z = fx.linkage(X, method, "euclidean", True)
    assert_array_equal(np.c_[np.sort(Z[:, :2]), Z[:, 2:]], plain)
    least = min(path_length(D, order) for order in leaf_orders(plain, 2 * n - 2))
    assert path_length(D, leaf_orders(Z, 2 * n - 2)[0]) == pytest.approx(least)


def test_optimal_ordering_of_a_larger_tree(using, rng):
    X = rng.normal(size=(400, 3))
    D, Z = cdist(X, X), fx.linkage(X, "ward", optimal_ordering=True, n_jobs=3)
    by_scipy = hierarchy.leaves_list(hierarchy.linkage(X, "ward", optimal_ordering=True))
    assert path_length(D, hierarchy.leaves_list(Z)) <= path_length(D, by_scipy)
    assert_array_equal(fx.linkage(pdist(X) * 2.0**1010, "ward", None, True)[:, :2], Z[:, :2])
    with using("python"):
        assert_array_equal(fx.linkage(D, "ward", "precomputed", True)[:, :2], Z[:, :2])


@pytest.mark.parametrize("method", METHODS)
def test_a_whole_weight_is_that_many_copies(route, rng, method):
    X, weights = rng.normal(size=(30, 3)), rng.integers(0, 5, 30)
    kept = np.flatnonzero(weights)
    # The first copy of each row; for a row that has none, that of the nearest.
    copy = (weights.cumsum() - weights)[kept[cdist(X, X[kept]).argmin(axis=1)]]
    of_copies = squareform(hierarchy.cophenet(hierarchy.linkage(X.repeat(weights, 0), method)))
    for y, metric in (X, None), (pdist(X), None), (cdist(X, X), "precomputed"):
        Z = fx.linkage(y, method, metric, sample_weight=weights)
        assert_allclose(squareform(fx.cophenet(Z)), of_copies[np.ix_(copy, copy)], rtol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_only_ward_depends_on_the_unit_of_weights(route, rng, method):
    X, weights = rng.normal(size=(20, 3)), rng.random(20)
    assert_same_tree(fx.linkage(X, method, sample_weight=np.ones(20)), fx.linkage(X, method))
    Z = fx.linkage(X, method, sample_weight=weights)
    for unit in 1e-300, 1e300:
        expected = Z * [1, 1, unit**0.5 if method == "ward" else 1, 1]
        assert_same_tree(fx.linkage(X, method, sample_weight=weights * unit), expected)
    assert not fx.linkage(X, method, sample_weight=np.arange(20) == 3)[:, 2].any()
    assert fx.cophenet(fx.linkage(X, method, sample_weight=10.0 ** -(np.arange(20) * 17))).all()


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        ([1, 2, 3], {"metric": "nonsense"}, "applies to observations"),
        ([1, 2, 3], {"metric": "cosine"}, "applies to observations"),
        ([1, 2, 3], {"p": 3}, "apply to observations"),
        (1 - np.eye(3), {"metric": "precomputed", "p": 3}, "apply to observations"),
        ([[0], [1]], {"metric": between_means, "p": 3}, "minkowski"),
        ([[0], [1]], {"method": between_means, "sample_weight": [1, 1]}, "named method"),
        ([[0], [1]], {"sample_weight": [1, -1]}, "not negative"),
    ],
)
def test_no_option_is_ignored(y, options, cause):
    with pytest.raises(ValueError, match=cause):
        fx.linkage(y, **options)


def test_scipy_and_seaborn_accept_the_result(rng):
    import matplotlib

    matplotlib.use("agg")
    import seaborn

    X = rng.integers(4, size=(30, 3))
    Z = fx.linkage(X, "ward")
    assert hierarchy.is_valid_linkage(Z)
    assert hierarchy.fcluster(Z, 3, "maxclust").max() == 3
    grid = seaborn.clustermap(X, row_linkage=Z, col_cluster=False)
    matplotlib.pyplot.close(grid.figure)
    assert grid.dendrogram_row.reordered_ind == hierarchy.dendrogram(Z, no_plot=True)["leaves"]


@pytest.mark.parametrize("method", METHODS)
def test_the_callers_data_is_left_alone(route, rng, method):
    X = rng.normal(size=(20, 2))
    for y in X, pdist(X):
        before = y.copy()
        fx.linkage(y, method)
        assert_array_equal(y, before)


def test_one_object_has_no_merges(backend):
    for method in "single", "ward", between_means:
        assert fx.linkage([[1, 2]], method).shape == (0, 4)
    assert fx.linkage([[0]], "average", "precomputed").shape == (0, 4)


SQUARE = squareform([1.0, 2, 3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SQUARE,), "looks like a distance matrix.*precomputed"),
        ((1 - SQUARE / 4, "single", "precomputed"), "similarity matrix"),
        ((np.triu(SQUARE), "average", "precomputed"), "must be symmetric"),
        (([1, 2],), "condensed"),
        (([1, -2, 3],), r"row 0, column 2.*negative"),
        (([1, 2, np.nan], "ward"), r"NaN.*row 1, column 2"),
        (([[1, 2], [np.inf, 3]], "ward"), "row 1, column 0"),
        (([[1, 2], [np.nan, 3]], between_means), "row 1, column 0"),
        ((np.empty((0, 2)),), "empty"),
        ((np.ones((2, 2, 2)),), "2-D"),
        ((np.eye(2), "wart"), "method must be one of"),
        ((np.eye(2), "ward", "cityblock"), "Euclidean"),
        (([1, 2, 3], between_means), "must be observations"),
        ((np.eye(2), between_means, "cosine"), "without a metric"),
    ],
)
def test_bad_input(backend, arguments, message):
    with pytest.raises(ValueError, match=message):
        fx.linkage(*arguments)


def test_a_matrix_too_large_is_refused_at_once(backend):
    with pytest.raises(MemoryError, match=r"bytes.*ward"):
        fx.linkage(np.zeros((3_000_000, 1)), "average")


@pytest.mark.parametrize("shape", [(400_000, 2), (40_000, 12)])
def test_a_long_call_can_be_interrupted(rng, shape):
    def interrupt(done):
        if 0.2 < done < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fx.linkage(rng.normal(size=shape), "ward", n_jobs=2, progress=interrupt)


def test_optimal_ordering_can_be_interrupted(rng):
    def interrupt(done):
        if 0.1 < done < 1:  # the tree is built by then
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fx.linkage(rng.normal(size=(3000, 2)), "ward", optimal_ordering=True, progress=interrupt)
