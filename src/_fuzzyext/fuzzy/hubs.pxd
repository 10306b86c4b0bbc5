cimport cython

from _fuzzyext.fuzzy.weights cimport Weights
from _fuzzyext.graph.forest cimport Forest
from _fuzzyext.index.index cimport Index
from _fuzzyext.index.kdtree cimport Node
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.metric cimport takes_root
from _fuzzyext.simd.search_kernels cimport Limits

# Levels and scales are kept so that their product is a raw distance: squared, under a root.
ctypedef struct Summary:
    int hub
    int whole  # the class that holds all of the node's points
    double weight, level  # from which it does
    double divisor, scale  # the greatest


@cython.final
cdef class Hubs(Job):
    cdef Arena arena
    cdef Index index
    cdef Weights weights
    cdef Forest forest
    cdef double unit  # of a scale
    cdef Summary* summaries  # by node
    cdef double* scale  # by position, as is the next
    cdef double* inward  # the level from which a point is in its leaf's hub's class

    cdef int choose_hub(self, Node node) noexcept nogil

    cdef inline double level(self, double weight) noexcept nogil:
        return weight * weight if takes_root(&self.index.metric) else weight

    cdef inline Limits limits(self, int leaf) noexcept nogil:
        cdef int start = self.index.nodes[leaf].start
        return Limits(self.scale + start, self.inward + start, self.inward + start)

    cdef inline Summary summary(self, int hub, double weight, double divisor) noexcept nogil:
        return Summary(
            hub, self.forest.class_at(hub, weight), weight, self.level(weight), divisor,
            self.level(divisor) * self.unit,
        )
