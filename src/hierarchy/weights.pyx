"""How raw distances between the points of an index become links."""

cimport cython

from fuzzyext._core.index cimport Index


@cython.final
cdef class Weights:
    """Both arrays go by position. Divisors are positive. Names default to the positions."""

    def __init__(self, Index index, Rule rule, divisors, names=None):
        self.metric, self.rule, self.divisors = index.metric, rule, divisors
        self.renames = names is not None
        if self.renames:
            self.names = names
