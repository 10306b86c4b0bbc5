from libc.stdint cimport int32_t

from _fuzzyext.linkage.johnson cimport Classes
from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.linkage.updates cimport Rule
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.linkage_kernels cimport CentrePanels, Nearest


cdef class Centres(Classes):
    cdef Rule rule
    cdef CentrePanels panels
    cdef int32_t* node_in  # each slot; -1 if it is empty
    cdef int32_t* slot_of  # each living node

    cdef int load(
        self, const double[:, ::1] rows, weights, Rule rule, Py_ssize_t slots, Team team
    ) except -1
    cdef CentrePanels new_panels(self, Py_ssize_t slots, Py_ssize_t features) except *
    cdef void occupy(self, Py_ssize_t slot, int32_t node) noexcept nogil
    cdef void vacate(self, Py_ssize_t slot) noexcept nogil
    cdef void copy(
        self, const CentrePanels* source, Py_ssize_t origin, Py_ssize_t slot, int32_t node
    ) noexcept nogil
    cdef Py_ssize_t unite(self, Candidate pair, int32_t node) noexcept nogil
    cdef Nearest nearest_to(self, Py_ssize_t slot) noexcept nogil
    cdef Nearest as_node(self, Nearest slot) noexcept nogil
