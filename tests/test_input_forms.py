"""Every entry point takes every form of a matrix, and refuses bad cells by name."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from entry_points import CALLS, OF_DISTANCES, OF_RELATIONS, OF_ROWS, input_for, outcome
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import squareform

import fuzzyext as fx
from fuzzyext.sklearn import FuzzyEquivalenceClustering


def read_only(matrix):
    matrix.setflags(write=False)
    return matrix


def unaligned(matrix):
    return np.frombuffer(b"\0" + matrix.tobytes(), offset=1).reshape(matrix.shape)


def as_polars(matrix):
    return pl.DataFrame(matrix, orient="row")


LAYOUTS = {
    "read-only": read_only,
    "Fortran": np.asfortranarray,
    "strided": lambda A: np.repeat(A, 2, axis=1)[:, ::2],
    "reversed": lambda A: A[::-1].copy()[::-1],
    "big-endian": lambda A: A.astype(">f8"),
    "unaligned": unaligned,
    "long double": lambda A: A.astype(np.longdouble),
    "objects": lambda A: A.astype(object),
    "decimals": np.vectorize(Decimal),
    "fractions": np.vectorize(Fraction),
    "lists": np.ndarray.tolist,
    "tuple of rows": tuple,
    "np.matrix": lambda A: A.view(np.matrix),
    "nothing masked": lambda A: np.ma.array(A, mask=False),
    "pandas": pd.DataFrame,
    "nullable": lambda A: pd.DataFrame(A).convert_dtypes(),
    "categorical": lambda A: pd.DataFrame(A).astype("category"),
    "sparse columns": lambda A: pd.DataFrame(A).astype("Sparse[float]"),
    "repeated names": lambda A: pd.DataFrame(A, index=["a"] * len(A)),
    "MultiIndex": lambda A: pd.DataFrame(A, index=[["a"] * len(A), list(range(len(A)))]),
    "Polars": as_polars,
    "Polars decimals": lambda A: as_polars(A).cast(pl.Decimal(20, 6)),
}
WHOLE_LAYOUTS = {
    "uint8": lambda A: A.astype(np.uint8),
    "int64": lambda A: A.astype(np.int64),
    "float16": lambda A: A.astype(np.float16),
    "float32": lambda A: A.astype(np.float32),
    "mixed pandas": lambda A: pd.DataFrame(A).astype({0: np.int8, 1: "UInt16"}),
    "mixed Polars": lambda A: as_polars(A).cast({"column_0": pl.Int8, "column_1": pl.Float32}),
}


@pytest.mark.parametrize("name", CALLS)
def test_any_layout_gives_the_same_result_and_stays_untouched(tmp_path, name):
    matrix = input_for(name)
    expected = outcome(CALLS[name](matrix.copy()))
    np.save(tmp_path / "matrix.npy", matrix)
    layouts = LAYOUTS | (WHOLE_LAYOUTS if name not in OF_RELATIONS else {})
    layouts |= {"mapped": lambda _: np.load(tmp_path / "matrix.npy", "r"), "plain": np.asarray}
    for layout, convert in layouts.items():
        given = convert(matrix.copy())
        assert_array_equal(outcome(CALLS[name](given)), expected, layout)
        assert_array_equal(np.asarray(given, dtype=float), matrix, layout)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame, as_polars])
@pytest.mark.parametrize("name", ["cluster-jaccard", "pairwise", "cluster_relation", "closure"])
def test_booleans_are_zeros_and_ones(name, form):
    truth = np.tri(4, dtype=bool)
    result, expected = CALLS[name](form(truth)), CALLS[name](truth * 1.0)
    assert_array_equal(outcome(result), outcome(expected))
    assert getattr(result, "dtype", np.float64) == np.float64


def with_cell(matrix, value, dtype=object):
    matrix = matrix.astype(dtype)
    matrix[2, 1] = value
    return matrix


SPOILED = {
    "NaN": (lambda A: with_cell(A, np.nan, float), "NaN"),
    "None": (lambda A: with_cell(A, None).tolist(), "missing"),
    "masked": (lambda A: np.ma.masked_invalid(with_cell(A, np.nan, float)), "masked"),
    "masked rows": (lambda A: list(np.ma.masked_invalid(with_cell(A, np.nan, float))), "masked"),
    "NA": (lambda A: pd.DataFrame(with_cell(A, None)).astype("Float64"), "missing"),
    "null": (lambda A: as_polars(with_cell(A, np.nan, float)).fill_nan(None), "missing"),
    "huge": (lambda A: with_cell(A, 10**400).tolist(), "too large"),
    "digits": (lambda A: with_cell(A, "1").tolist(), "text"),
    "text in a frame": (lambda A: pd.DataFrame(with_cell(A, "one")), "text"),
    "complex": (lambda A: with_cell(A, 1j).tolist(), "complex"),
    "date": (lambda A: with_cell(A, datetime.date(2017, 1, 1)).tolist(), "date"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_bad_cell_is_named_with_its_cause(name):
    cases = list(SPOILED.values())
    if name not in ("closure", "compose", "is_transitive"):  # min and max take infinities
        cases.append((lambda A: with_cell(A, np.inf, float), "inf"))
    for spoil, cause in cases:
        with pytest.raises((ValueError, TypeError), match=f"{cause}.*row 2, column 1"):
            CALLS[name](spoil(input_for(name)))


@pytest.mark.parametrize("name", CALLS)
def test_what_is_no_matrix_of_real_numbers_is_refused(name):
    matrix = input_for(name)
    for given, message in [
        (matrix.astype(complex), "(?i)complex"),
        (matrix.astype(str), "text|strings"),
        (matrix.astype(int).astype("datetime64[s]"), "datetime"),
        (as_polars(matrix).cast({"column_1": pl.Int32}).cast({"column_1": pl.Date}), "column_1"),
        (matrix[:0], "empty|square|0 sample|shape"),
        (matrix[:, :, None], "shape|dim"),
        ([*matrix.tolist()[:-1], [1.0]], "different lengths"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            CALLS[name](given)


@pytest.mark.parametrize("name", ["cluster", "linkage-ward", "similarity-linear", "estimator"])
def test_a_square_look_alike_is_told_what_to_call(name):
    with pytest.raises(ValueError, match="metric='precomputed'"):
        CALLS[name](input_for("cluster-D"))
    with pytest.raises(ValueError, match="cluster_relation"):
        CALLS[name](input_for("closure"))


@pytest.mark.parametrize("name", OF_DISTANCES)
def test_distances_may_have_rounding_noise_but_no_real_fault(backend, name):
    D = input_for(name) / 32
    D[0, 1] = D[1, 0] = 0
    noisy = D + np.triu(np.full_like(D, 1e-16))
    noisy[1, 0] = -2e-16
    assert_allclose(outcome(CALLS[name](noisy)), outcome(CALLS[name](D)), atol=1e-11)
    with pytest.raises(ValueError, match=r"row 2, column 1.*negative"):
        CALLS[name](with_cell(D, -1e-3))
    with pytest.raises(ValueError, match="cluster_relation"):
        CALLS[name](1 - D)
    if name in ("linkage-D", "tree_loss", "fit_levels", "fit_tree"):
        with pytest.raises(ValueError, match=r"symmetric.*row 1, column 2"):
            CALLS[name](with_cell(D, 5))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_relation_may_have_rounding_noise_but_is_no_distance(backend, form):
    R = input_for("closure")
    noisy = R + np.triu(np.full_like(R, 2e-16))
    assert_array_equal(outcome(fx.cluster_relation(form(noisy))), outcome(fx.cluster_relation(R)))
    with pytest.raises(ValueError, match="metric='precomputed'"):
        fx.cluster_relation(form(input_for("cluster-D")))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_every_sparse_format(kind, form):
    R = np.triu(input_for("closure"), -2)
    given = kind(R, dtype=np.float32).asformat(form)
    assert_array_equal(outcome(fx.cluster_relation(given)), outcome(fx.cluster_relation(R)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["mutual", "reciprocal"])
def test_an_untidy_sparse_matrix_stays_untouched(dtype, method):
    R = sparse.csr_array((np.array([0.5, 0.25, 0.125], dtype), [2, 1, 2], [0, 3, 3, 3]), (3, 3))
    fx.cluster_relation(R, method=method)
    assert (R.indices.tolist(), R.data.tolist()) == ([2, 1, 2], [0.5, 0.25, 0.125])


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_a_series_is_one_feature_or_a_vector(series):
    assert_array_equal(fx.cluster(series([0, 1, 3])).levels, [0, 0.5, 1])
    condensed = series(squareform(input_for("cluster-D")))
    assert fx.cluster(condensed, metric="precomputed").n_objects == 7
    assert_array_equal(fx.compose(series([1.0, 0.5]), [[0.2, 0.9], [0.7, 0]]), [0.5, 0.9])


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["a", "a", "b"]),
        pd.Index([2**60 + 1, None, 5], dtype="Int64"),
        pd.CategoricalIndex(["z", "y", "x"]),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
        pd.date_range("2017-01-01", periods=3, tz="UTC"),
        pd.RangeIndex(10, 40, 10),
    ],
    ids=lambda index: type(index).__name__,
)
def test_any_index_names_the_objects(index):
    line = pd.Series([0, 1, 3], index)
    D = pd.DataFrame(fx.pairwise_distances(line), index, index)
    for h in fx.cluster(line), fx.cluster(D, metric="precomputed"), fx.cluster_relation(1 - D / 3):
        assert h.classes(0.5) == [list(index[:2]), list(index[2:])]


def test_labels_in_another_order_are_refused():
    R = pd.DataFrame(input_for("closure"))
    shuffled = R[R.columns[::-1]]
    for call in fx.cluster_relation, fx.transitive_closure, fx.normalized_similarity:
        with pytest.raises(ValueError, match="not in the order"):
            call(shuffled)
    for call in fx.compose, fx.pairwise_distances:
        with pytest.raises(ValueError, match="not in the order"):
            call(shuffled, R)


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda A: A.astype(object),
        lambda A: as_polars(A).cast(pl.Int128),
    ],
)
@pytest.mark.parametrize("name", ["cluster", "pairwise", "linkage-ward", "estimator"])
def test_integers_beyond_float64(name, form):
    now, steps = 1_700_000_000_000_000_001, np.array([[0, 0], [0, 1], [0, 3]])
    with pytest.raises(ValueError, match=f"{now} at row 0, column 1.*subtract"):
        CALLS[name](form(now + steps))
    seconds = steps * 10**9
    assert_allclose(outcome(CALLS[name](form(now + seconds))), outcome(CALLS[name](seconds)), 1e-6)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="long double is float64 here")
def test_long_doubles_that_float64_would_merge():
    with pytest.raises(ValueError, match=r"row 1, column 0.*subtract"):
        fx.cluster(1 + np.array([[0], [1], [3]], np.longdouble) * 2.0**-60)


@pytest.mark.parametrize("given", ["iris.csv", {"x": [1, 2]}, None, pl.LazyFrame({"x": [1, 2]})])
def test_what_is_no_table_at_all(given):
    with pytest.raises(TypeError, match="must be an array, a list or a data frame"):
        fx.cluster(given)


@pytest.mark.parametrize("name", [name for name in OF_ROWS if name.endswith("function")])
def test_misuses_of_a_function_as_metric(name):
    with pytest.raises(TypeError, match="one number"):
        CALLS[name](input_for(name), metric=np.subtract)
    with pytest.raises(ValueError, match="p applies"):
        CALLS[name](input_for(name), p=3)


def test_predict_checks_its_input():
    D = input_for("cluster-D")
    model = FuzzyEquivalenceClustering(alpha=0.7, metric="precomputed").fit(D)
    for value, cause in (np.nan, "finite"), (-1, "negative"):
        with pytest.raises(ValueError, match=f"row 2, column 1.*{cause}"):
            model.predict(with_cell(D, value, float))
