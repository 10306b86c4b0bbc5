"""A quick slice of differential.py, which can run any number of seeds."""

import pytest
from differential import check


@pytest.mark.parametrize("first", range(0, 500, 100))
def test_the_back_ends_agree(first):
    compared = sum(check(seed) for seed in range(first, first + 100))
    assert compared > 80
