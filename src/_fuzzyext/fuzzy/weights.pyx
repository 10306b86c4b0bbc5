"""How raw distances between the points of an index become links."""

cimport cython

from _fuzzyext.graph.links cimport Links
from _fuzzyext.index.index cimport Index
from _fuzzyext.runtime.signals cimport heed_ctrl_c


@cython.final
cdef class Weights:
    """Both arrays go by position. Divisors are positive. Names default to the positions."""

    def __init__(self, Index index, Pairing pairing, divisors, names=None):
        self.metric, self.pairing, self.divisors = index.metric, pairing, divisors
        self.renames = names is not None
        if self.renames:
            self.names = names


def by_row(Links links, const int[::1] order, const int[::1] twin):
    """Renumbers the ends from an index's positions to its rows, and links its equal rows."""
    cdef Py_ssize_t k
    links.reserve(twin.shape[0] - order.shape[0])
    with nogil:
        for k in range(links.count):
            heed_ctrl_c(k)
            links.items[k].tail = order[links.items[k].tail]
            links.items[k].head = order[links.items[k].head]
        for k in range(twin.shape[0]):
            if twin[k] != k:
                links.append(Link(0, 0, twin[k], <int>k))
    return links
