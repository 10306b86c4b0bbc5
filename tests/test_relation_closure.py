import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import floyd_warshall

import fuzzyext as fx
from _fuzzyext.relation.directed_closure import close_rows
from _fuzzyext.relation.symmetric_closure import close_symmetric
from _fuzzyext.simd import dispatch
from fuzzyext._runtime.call import Call

ALGORITHMS = ("auto", "blocked")
DTYPES = (np.float32, np.float64)
TNORMS = ("min", "product", "lukasiewicz")
AWKWARD = [-np.inf, -2.5, -1.0, -0.0, 0.0, 0.25, 1.0, 45.0, np.inf]

awkward_relations = st.integers(1, 12).flatmap(
    lambda n: arrays(np.float64, (n, n), elements=st.sampled_from(AWKWARD))
)


def union_of_powers(R):
    closure = power = R
    for _ in R:
        power = np.minimum(power[:, :, None], R).max(axis=1)
        closure = np.maximum(closure, power)
    return closure + 0.0


def warshall(R):
    R = R + 0.0
    for k in range(len(R)):
        R = np.maximum(R, np.minimum(R[:, k, None], R[k]))
    return R


def assert_same_bits(actual, expected):
    assert_array_equal(actual, expected, strict=True)
    assert_array_equal(np.signbit(actual), np.signbit(expected))


def relation(kind, n, rng):
    R = rng.random((n, n))
    match kind:
        case "points":
            return fx.normalized_similarity(fx.pairwise_distances(rng.normal(size=(n, 2))))
        case "symmetric":
            return np.minimum(R, R.T) - 0.97
        case "ties":
            return (R**200).round(1) * rng.choice([-1, 1], (n, n))
        case "acyclic":
            return np.triu(R, 1)
        case "chain":
            return np.diag(R[0, 1:], 1)
        case "islands":
            return np.where(rng.random((n, n)) < 1.5 / n, rng.choice(AWKWARD, (n, n)), -np.inf)
        case "symmetric islands":
            R = relation("islands", n, rng)
            return np.maximum(R, R.T)
    return R


KINDS = "random", "points", "symmetric", "ties", "acyclic", "chain", "islands", "symmetric islands"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(awkward_relations)
def test_closure_is_the_union_of_the_powers(backend, algorithm, R):
    assert_same_bits(fx.transitive_closure(R, algorithm=algorithm), union_of_powers(R))


@given(awkward_relations)
def test_symmetric_algorithm_on_sizes_that_auto_spares_it(R):
    R = np.maximum(R, R.T)
    out = np.empty_like(R)
    close_symmetric(R, out, Call())
    assert_same_bits(out, union_of_powers(R))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [65, 129, 451])
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_algorithm_and_instruction_set_gives_the_same_bits(using, rng, kind, n, dtype):
    R = relation(kind, n, rng).astype(dtype)
    expected = warshall(R)
    R.flags.writeable = False
    for engine in dispatch.available():
        for algorithm in ALGORITHMS:
            with using(engine):
                assert_same_bits(fx.transitive_closure(R, algorithm=algorithm), expected)
                copy = R.copy()
                assert fx.transitive_closure(copy, algorithm=algorithm, inplace=True) is copy
                assert_same_bits(copy, expected)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_nothing(rng, kind):
    R = relation(kind, 1301, rng)
    expected = fx.transitive_closure(R, algorithm="blocked", n_jobs=1)
    assert_same_bits(fx.transitive_closure(R, algorithm="blocked", n_jobs=3), expected)
    assert_same_bits(fx.transitive_closure(R, n_jobs=3), expected)
    assert_same_bits(fx.transitive_closure(R, n_jobs=3, inplace=True), expected)


@pytest.mark.parametrize("kind", ["random", "points", "chain"])
def test_searches_close_usual_relations_alone(rng, kind):
    R, finished = relation(kind, 2500, rng), np.zeros(2500, np.uint8)
    close_rows(R, R, finished, Call(1))
    assert finished.all()


def test_searches_hand_over_when_no_path_helps(rng):
    R, finished = rng.random((2000, 2000)), np.zeros(2000, np.uint8)
    R[1000:] = R[:, :1000] = 0
    out = np.empty_like(R)
    close_rows(R, out, finished, Call(1))
    assert 0 < finished.sum() < 1000
    assert_array_equal(fx.transitive_closure(R), R)


def test_product_closure_is_shortest_paths_of_logarithms(backend, rng):
    R = rng.random((150, 150)) ** 9
    np.fill_diagonal(R, 1)
    expected = np.exp(-floyd_warshall(-np.log(R)))
    assert_allclose(fx.transitive_closure(R, tnorm="product"), expected, rtol=1e-13)


def test_lukasiewicz_closure_is_exact(backend, rng):
    R = rng.random((12, 12)) ** 2
    exact = np.vectorize(Fraction)(R)
    for k in range(12):
        exact = np.maximum(exact, exact[:, k, None] + exact[k] - 1)
    assert (exact != R).any()
    assert (fx.transitive_closure(R, tnorm="lukasiewicz") == exact).all()


@pytest.mark.parametrize("tnorm", TNORMS[1:])
@pytest.mark.parametrize("dtype", DTYPES)
def test_other_tnorms_do_not_depend_on_the_machine(simd, using, rng, tnorm, dtype):
    R = (rng.random((531, 531)) ** 20).astype(dtype)
    closure = fx.transitive_closure(R, tnorm=tnorm, n_jobs=3)
    with using(dispatch.available()[-1]):
        assert_same_bits(fx.transitive_closure(R, tnorm=tnorm, n_jobs=1), closure)
    with using("python"):
        rounding = 50 * np.finfo(dtype).eps if tnorm == "product" else 0
        assert_allclose(fx.transitive_closure(R, tnorm=tnorm), closure, rtol=rounding)


@pytest.mark.parametrize("tnorm", TNORMS)
def test_symmetric_stays_symmetric(backend, rng, tnorm):
    R = rng.random((300, 300)) ** 20
    closure = fx.transitive_closure(np.maximum(R, R.T), tnorm=tnorm)
    assert_array_equal(closure, closure.T)
    assert fx.is_transitive(closure, tnorm=tnorm)


def test_rounding_noise_is_not_raised_to_a_power(backend):
    R = np.full((200, 200), 1 + 2e-16)
    assert_array_equal(fx.transitive_closure(R, tnorm="product"), 1)
    assert (R > 1).all()


def test_tamura(backend):
    # Attributed to Tamura, Higuchi and Tanaka (1971).
    R = (
        np.array(
            [
                [10, 8, 0, 1, 2],
                [8, 10, 4, 0, 9],
                [0, 4, 10, 0, 0],
                [1, 0, 0, 10, 5],
                [2, 9, 0, 5, 10],
            ]
        )
        / 10
    )
    square = (
        np.array(
            [
                [10, 8, 4, 2, 8],
                [8, 10, 4, 5, 9],
                [4, 4, 10, 0, 4],
                [2, 5, 0, 10, 5],
                [8, 9, 4, 5, 10],
            ]
        )
        / 10
    )
    closure = (
        np.array(
            [
                [10, 8, 4, 5, 8],
                [8, 10, 4, 5, 9],
                [4, 4, 10, 4, 4],
                [5, 5, 4, 10, 5],
                [8, 9, 4, 5, 10],
            ]
        )
        / 10
    )
    assert_array_equal(fx.compose(R, R), square)
    assert_array_equal(fx.transitive_closure(R), closure)


def test_schulze(backend):
    # The 45 voters of Wikipedia's article on the Schulze method.
    votes = np.array(
        [
            [0, 20, 26, 30, 22],
            [25, 0, 16, 33, 18],
            [19, 29, 0, 17, 24],
            [15, 12, 28, 0, 14],
            [23, 27, 21, 31, 0],
        ]
    )
    expected = [
        [0, 28, 28, 30, 24],
        [25, 0, 28, 33, 24],
        [25, 29, 0, 29, 24],
        [25, 28, 28, 0, 24],
        [25, 28, 28, 31, 0],
    ]
    paths = fx.transitive_closure(np.where(votes > votes.T, votes, 0))
    np.fill_diagonal(paths, 0)
    assert_array_equal(paths, expected)


def test_the_papers_steps_on_three_points(backend):
    R = fx.normalized_similarity(fx.pairwise_distances([[0], [1], [3]]))
    assert_allclose(R * 6, [[6, 4, 0], [3, 6, 0], [0, 2, 6]])
    assert_allclose(fx.transitive_closure(R) * 6, [[6, 4, 0], [3, 6, 0], [2, 2, 6]])


@pytest.mark.parametrize("layout", [np.asfortranarray, np.ndarray.tolist, ">f8", np.int8])
def test_any_layout(backend, rng, layout):
    R = rng.integers(0, 50, (9, 9)).astype(float)
    given = layout(R) if layout in (np.asfortranarray, np.ndarray.tolist) else R.astype(layout)
    assert_same_bits(fx.transitive_closure(given), warshall(R))


@pytest.mark.parametrize(
    ("R", "options", "message"),
    [
        ([[1, 0.5], [np.nan, 1]], {}, "NaN.* row 1, column 0"),
        ([[1, 2], [0, 1]], {"tnorm": "product"}, "2.0 at row 0, column 1.*from 0 to 1"),
        ([[1, 0], [-0.1, 1]], {"tnorm": "lukasiewicz"}, "row 1, column 0.*from 0 to 1"),
        ([[1, 0.5]], {}, "square"),
        (np.zeros((0, 0)), {}, "empty"),
        ([[1]], {"tnorm": "sum"}, "tnorm must be one of"),
        ([[1]], {"algorithm": "fast"}, "algorithm must be one of"),
    ],
)
@pytest.mark.parametrize("inplace", [False, True])
def test_bad_input_is_refused_untouched(R, options, message, inplace):
    given = np.array(R, float)
    with pytest.raises(ValueError, match=message):
        fx.transitive_closure(given, inplace=inplace, **options)
    assert_array_equal(given, R)


@pytest.mark.parametrize(
    "R",
    [
        [[1.0, 0], [0, 1]],
        np.eye(2, dtype=int),
        np.eye(2, dtype=">f8"),
        np.eye(4)[::2, ::2],
        np.broadcast_to(np.eye(2), (2, 2)),
    ],
)
def test_in_place_never_uses_a_hidden_copy(R):
    with pytest.raises((TypeError, ValueError), match=r"^R "):
        fx.transitive_closure(R, inplace=True)


def test_in_place_on_a_mapped_file(backend, rng, tmp_path):
    R = rng.random((30, 30))
    mapped = np.memmap(tmp_path / "relation", np.float64, "w+", shape=R.shape)
    mapped[:] = R
    assert fx.transitive_closure(mapped, inplace=True) is mapped
    assert_array_equal(mapped, warshall(R))


@pytest.mark.parametrize("kind", ["random", "symmetric", "acyclic"])
def test_in_place_needs_no_second_matrix(rng, kind):
    R = relation(kind, 1500, rng)
    tracemalloc.start()
    try:
        fx.transitive_closure(R, inplace=True)
        assert tracemalloc.get_traced_memory()[1] < R.nbytes / 8
    finally:
        tracemalloc.stop()


def interrupt_once_started(done):
    if 0 < done < 1:
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("engine", "n", "algorithm"),
    [("python", 60, "auto"), ("slowest", 1800, "blocked"), ("slowest", 1800, "auto")],
)
def test_interrupted_in_place_closure_ends_right_when_run_again(using, rng, engine, n, algorithm):
    R = np.triu(rng.random((n, n)), -1)
    R[: n // 2, n // 2 :] *= 0.5
    expected = fx.transitive_closure(R)
    with (
        using(dispatch.available()[0] if engine == "slowest" else engine),
        pytest.raises(KeyboardInterrupt),
    ):
        fx.transitive_closure(
            R, inplace=True, algorithm=algorithm, n_jobs=2, progress=interrupt_once_started
        )
    assert (expected != R).any()
    assert_same_bits(fx.transitive_closure(R, inplace=True), expected)


@pytest.mark.parametrize("kind", ["random", "symmetric"])
def test_any_rows_of_the_closure_may_replace_those_of_the_relation(rng, kind):
    """This is what an interrupted search, or an interrupted symmetric closure, leaves."""
    R = relation(kind, 700, rng)
    expected, replaced = fx.transitive_closure(R), rng.random(700) < 0.3
    R[replaced] = expected[replaced]
    assert_same_bits(fx.transitive_closure(R, inplace=True), expected)


def test_concurrent_callers(rng):
    relations = [relation(kind, 700, rng) for kind in KINDS]
    with ThreadPoolExecutor(4) as pool:
        for R, closure in zip(relations, pool.map(fx.transitive_closure, relations), strict=True):
            assert_same_bits(closure, fx.transitive_closure(R, algorithm="blocked"))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("cell", [(0, 0), (700, 3), (1500, 1500)])
def test_nan_is_found_anywhere(simd, dtype, cell):
    R = np.full((1501, 1501), np.inf, dtype)
    R[cell] = np.nan
    with pytest.raises(ValueError, match="NaN.* row {}, column {}:".format(*cell)):
        fx.transitive_closure(R, n_jobs=3)
