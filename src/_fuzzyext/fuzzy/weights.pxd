cimport cython

from _fuzzyext.graph.links cimport Link, Pairing, link_between
from _fuzzyext.simd.metric cimport Metric, finished


@cython.final
cdef class Weights:
    cdef Metric metric
    cdef readonly Pairing pairing
    cdef const double[::1] divisors  # M, by position
    cdef const int[::1] names  # each position's number in links and forests
    cdef bint renames

    cdef inline int name(self, int position) noexcept nogil:
        return self.names[position] if self.renames else position

    cdef inline Link link(self, int i, int j, double raw) noexcept nogil:
        """The link between two positions at this raw distance."""
        cdef double distance = finished(&self.metric, raw)
        return link_between(
            self.pairing, i, j, distance / self.divisors[i], distance / self.divisors[j]
        )

    cdef inline Link named(self, Link link) noexcept nogil:
        return Link(link.weight, link.early, self.name(link.tail), self.name(link.head))
