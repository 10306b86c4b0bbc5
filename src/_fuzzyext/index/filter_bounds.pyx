"""The filter's bounds on all pairs, so that tests can set them beside the exact distances."""

import numpy as np

from _fuzzyext.index.filter cimport LOWER, UPPER, Filter, Side
from _fuzzyext.index.index cimport Desk, Index
from _fuzzyext.index.tiles cimport choose_all, estimate


cdef void write_tile(Index index, int rows, int columns, Side side, double[:, ::1] out) noexcept:
    cdef Desk* desk = index.desks[0]
    cdef Py_ssize_t r, c
    choose_all(index, desk, rows)
    cdef double of_all = index.filter.prepare(rows, columns, side, &desk.bases)
    estimate(index, desk, rows, columns, side, NULL)
    for r in range(desk.tile.rows):
        for c in range(desk.tile.columns):
            out[desk.tile.first_row + r, desk.tile.first_column + c] = -<int>side * max(
                desk.tile.values[r * desk.tile.stride + c], -<int>side * of_all
            )


def filter_bounds(Index index, bint coarse):
    """The lower and the upper bounds, by position, from new codes. The index must have a filter."""
    cdef const int* leaves = index.tree.leaves
    cdef Py_ssize_t a, b
    if index.filter is None:
        raise ValueError("the index has no filter")
    index.filter = Filter()
    index.filter.build(index.tree, index.builders, coarse)
    lower, upper = np.empty((2, index.tree.count, index.tree.count))
    for a in range(index.tree.leaf_count):
        for b in range(index.tree.leaf_count):
            write_tile(index, leaves[a], leaves[b], LOWER, lower)
            write_tile(index, leaves[a], leaves[b], UPPER, upper)
    return lower, upper
