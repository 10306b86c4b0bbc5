cimport cython
from libc.float cimport DBL_MIN

from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.index.index cimport Index
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.search_kernels cimport Limits

ctypedef struct Summary:
    int hub  # one of the node's points, by its name in the forest
    int whole  # the class that holds all of them
    double height  # from which it does
    double divisor, scale  # the greatest
    double width  # of its box; for a leaf, which may be a single point, of its parent's
    double narrowest  # the least width of its leaves


@cython.final
cdef class Hubs(Job):
    cdef Arena arena
    cdef Index index
    cdef Weights weights
    cdef Forest forest
    cdef bint squares  # whether raw distances go as the squares of weights
    cdef double unit  # of a scale
    cdef Summary* summaries  # by node
    cdef double* scale  # by position, as is the next
    cdef double* to_hub  # the raised height between a point and its leaf's hub

    cdef void measure_widths(self) noexcept
    cdef int choose_hub(self, Node node) noexcept nogil

    cdef inline double raised(self, double weight) noexcept nogil:
        """An arc that is lighter than this weight has a raw distance below scale * raised."""
        if self.squares and weight > 0:
            return max(weight * weight, DBL_MIN)  # a square that underflows would be too low
        return weight

    cdef inline Limits limits(self, int leaf) noexcept nogil:
        cdef int start = self.index.nodes[leaf].start
        return Limits(self.scale + start, self.to_hub + start, self.to_hub + start)

    cdef inline Summary summary(self, int hub, double height, double divisor) noexcept nogil:
        return Summary(
            hub, self.forest.class_at(hub, height), height, divisor,
            self.raised(divisor) * self.unit, 0, 0,
        )
