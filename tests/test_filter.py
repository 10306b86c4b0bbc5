"""The product filter: its bounds hold, are tight, and are the same on every instruction set."""

import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform
from shapes import SHAPES

from _fuzzyext.index.filter_bounds import filter_bounds
from _fuzzyext.index.index import Index
from _fuzzyext.simd import dispatch
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._runtime.call import Call

ROWS = 410  # just enough for an index to have a filter


def signs(rng, n, m):
    """Every strand is as long as it may be, and many products are near their extremes."""
    return rng.choice([-1.0, 1.0], (n, 1)) * rng.choice([-1, 1], (n, m), p=[0.02, 0.98])


def spikes(rng, n, m):
    """Neighbouring entries at their largest, which is where a sum of two products saturates."""
    rows = rng.normal(size=(n, m)) * 1e-3
    rows[:, :4] += rng.choice([-1, 1], (n, 1))
    return rows


def tiny(rng, n, m):
    """Squares underflow."""
    return rng.normal(size=(n, m)) * 10.0 ** rng.uniform(-170, -135, (n, 1))


HARD = {"signs": signs, "spikes": spikes, "tiny": tiny}


def index_of(X):
    return Index(Points(X, Fold.SQUARES, Finish.PLAIN), Call(1))


def bounds_and_squares(X):
    """For fine codes and for coarse ones."""
    index = index_of(X)
    squares = squareform(pdist(X[index.order], "sqeuclidean"))
    return [(*filter_bounds(index, coarse), squares) for coarse in (False, True)]


@pytest.mark.parametrize(
    ("shape", "features"),
    [(shape, 67) for shape in SHAPES if shape != "duplicates"]
    + [(shape, m) for shape in ("gaussian", "spikes", "tiny") for m in (7, 64, 129)]
    + [("signs", 256), ("signs", 4096), ("far apart", 1000), ("heavy tails", 4096)],
)
def test_the_bounds_hold(rng, shape, features):
    for lower, upper, squares in bounds_and_squares((SHAPES | HARD)[shape](rng, ROWS, features)):
        assert (lower <= squares).all()
        assert (squares <= upper).all()


def test_the_bounds_are_tight(rng):
    fine, coarse = bounds_and_squares(rng.normal(size=(ROWS, 384)))
    for (lower, upper, squares), share in (fine, 1e-3), (coarse, 0.06):
        assert (upper - lower).mean() < share * squares.mean()


@pytest.mark.parametrize("shape", ["gaussian", "signs", "spikes"])
@pytest.mark.parametrize("coarse", [False, True])
def test_every_instruction_set_gives_the_same_bounds(using, rng, shape, coarse):
    index = index_of((SHAPES | HARD)[shape](rng, ROWS, 320))
    expected = filter_bounds(index, coarse)
    for name in dispatch.available()[:-1]:
        with using(name):
            assert_array_equal(filter_bounds(index, coarse), expected)
