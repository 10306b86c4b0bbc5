"""The whole hierarchy of a few objects in one call, from their symmetric distances.

The general passes take longer to set up than this takes to finish. The idea is theirs: an arc
matters only if it is no heavier than the path between its ends in some tree of two-way links.
Prim's algorithm grows that tree. The heaviest link between two objects is then the heaviest that
was added after the first and up to the second, so one sweep of each row also finds the arcs that
matter. Added in order of weight, they give the strong components.

The tree is grown with products in place of quotients. That only widens the choice of arcs.
"""

import numpy as np

from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY
from libc.string cimport memcpy

from _fuzzyext.graph.links cimport Link, Pairing, link_between
from _fuzzyext.graph.reach cimport MOST_OBJECTS, Reach, add_arc, reaches, without_arcs
from _fuzzyext.graph.sets cimport root_of
from _fuzzyext.graph.sorting cimport Keyed, sort_alone
from _fuzzyext.runtime.grid cimport data_of, row_start
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, panels_for
from _fuzzyext.simd.prim_kernels cimport Growth

# A product with 1 / M and the quotient by M differ by three roundings, on either side of a test.
cdef double MARGIN = 1 + 8 * DBL_EPSILON
cdef double LEAST_DIVISOR = 1e-300  # from here to its inverse, 1 / M is a normal number

ctypedef struct Square:
    const double* values
    Py_ssize_t size, stride
    double* spare  # a padded row


cdef Square unfolded(const double* condensed, Py_ssize_t n, Arena arena):
    cdef Py_ssize_t i, j, panel, top, stride = panels_for(n) * PANEL
    cdef double* values = <double*>arena.take(n * stride, sizeof(double))
    cdef const double* rows[PANEL]
    for panel in range(panels_for(n)):
        top = panel * PANEL
        for i in range(top, min(top + PANEL, n)):
            rows[i - top] = condensed + row_start(i, n, False) - (i + 1)  # goes by column
            memcpy(values + i * stride + i + 1, rows[i - top] + i + 1, (n - i - 1) * sizeof(double))
            values[i * stride + i] = 0
            for j in range(top, i):
                values[i * stride + j] = rows[j - top][i]
            for j in range(n, stride):
                values[i * stride + j] = 0
        for j in range(top + PANEL, n):  # a cache line of each later row
            for i in range(PANEL):
                values[j * stride + top + i] = rows[i][j]
    return Square(values, n, stride, NULL)


cdef inline const double* row_of(const Square* square, Py_ssize_t i) noexcept nogil:
    """It can be read in whole panels."""
    if i * square.stride + panels_for(square.size) * PANEL <= square.size * square.stride:
        return square.values + i * square.stride
    memcpy(square.spare, square.values + i * square.stride, square.size * sizeof(double))
    return square.spare


cdef Py_ssize_t list_arcs(
    const Square* square, const double* divisors, Pairing pairing, double* scratch, int* near,
    Keyed* arcs,
) noexcept nogil:
    """`scratch` holds four padded rows."""
    cdef Py_ssize_t k, count = 0, n = square.size, padded = panels_for(n) * PANEL
    cdef Growth growth = Growth(
        n, scratch, scratch + padded, scratch + 2 * padded, scratch + 3 * padded, 0
    )
    cdef const double* row
    cdef double height = 0
    cdef Link link
    cdef int i, j
    for k in range(padded):
        scratch[k] = 1 / divisors[k] if k < n else 1
        growth.gates[k] = -1 if k < n else INFINITY
        growth.best[k], growth.heights[k] = INFINITY, -1
    for _ in range(n):
        i, row = growth.lightest, row_of(square, growth.lightest)
        for k in range(kernels().prim.take_in(&growth, i, row, height * MARGIN + DBL_MIN, near)):
            j = near[k]
            if j == i:
                continue
            link = link_between(pairing, i, j, row[j] / divisors[i], row[j] / divisors[j])
            arcs[count] = Keyed(link.early, link.tail, link.head)
            count += link.early < growth.heights[j]
            arcs[count] = Keyed(link.weight, link.head, link.tail)
            count += link.weight < growth.heights[j]
        height = growth.best[growth.lightest]
    return count


cdef merges_from(const Keyed* arcs, int n, Arena arena):
    """The fields of `Merges`, from arcs in order of weight that connect all objects strongly."""
    result = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n - 1)
    cdef int* parent = <int*>data_of(result[0])
    cdef int* rank = <int*>data_of(result[1])
    cdef double* values = <double*>data_of(result[2])
    cdef int* first = <int*>arena.take(2 * n, sizeof(int))  # of each root's class
    cdef int* absorbed = first + n
    cdef Reach reach = without_arcs(n, arena)
    cdef int k, a, b, later, left = n - 1
    for k in range(n):
        first[k] = k
    parent[0], rank[0] = 0, -1
    while left:
        a, b = root_of(reach.sets, arcs.first), root_of(reach.sets, arcs.second)
        if not reaches(&reach, a, b):
            for k in range(add_arc(&reach, a, b, absorbed)):
                later = max(first[a], first[absorbed[k]])
                first[a] = min(first[a], first[absorbed[k]])
                left -= 1
                parent[later], rank[later], values[left] = first[a], left, 0 - arcs.weight
        arcs += 1
    return result


def few_merges(distances, int n, Pairing pairing, bint overall):
    """The fields of `Merges`, whose values are minus the weights, and the largest distance.

    The distances are square or condensed. If `overall`, they are the weights themselves. Gives None
    if they are too many, or in extreme units.
    """
    if n > MOST_OBJECTS:
        return None
    cdef Arena arena = Arena()
    cdef Py_ssize_t i, count, padded = panels_for(n) * PANEL
    cdef Square square = Square(<const double*>data_of(distances), n, n, NULL)
    if distances.ndim == 1:
        square = unfolded(square.values, n, arena)
    cdef double* divisors = <double*>arena.zeros(6 * padded, sizeof(double))
    cdef int* near = <int*>arena.take(n, sizeof(int))
    cdef Keyed* arcs = <Keyed*>arena.take(n * n, sizeof(Keyed))  # few are ever written
    cdef double largest = 0
    square.spare = divisors + padded
    cdef Py_ssize_t whole = n if square.stride == padded else max(n - PANEL, 0)  # need no copy
    kernels().prim.raise_to(square.values, whole, square.stride, n, divisors)
    for i in range(whole, n):
        kernels().prim.raise_to(row_of(&square, i), 1, 0, n, divisors)
    for i in range(n):
        largest = max(largest, divisors[i])
        if divisors[i] and not LEAST_DIVISOR < divisors[i] < 1 / LEAST_DIVISOR:
            return None
        if overall or not divisors[i]:  # in a row of zeros any divisor will do
            divisors[i] = 1
    with nogil:
        count = list_arcs(&square, divisors, pairing, divisors + 2 * padded, near, arcs)
    sort_alone(arcs, <Keyed*>arena.take(count, sizeof(Keyed)), count)
    return merges_from(arcs, n, arena), largest
