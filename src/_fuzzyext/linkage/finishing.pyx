"""The last steps from a procedure's merges to a linkage matrix."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t

from _fuzzyext.graph.sorting cimport Keyed, sort_together
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    STRIP = 4096  # rows in a task: some tens of microseconds


cdef class Renumbering(Job):
    cdef const double[:, ::1] old
    cdef double[:, ::1] new
    cdef const Keyed* order  # the old row of each new one
    cdef int32_t* node_of  # each old row, in the new matrix
    cdef bint numbered

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t row, origin, n = self.old.shape[0] + 1
        cdef double a, b
        for row in range(task * STRIP, min((task + 1) * STRIP, n - 1)):
            origin = self.order[row].first
            if not self.numbered:
                self.node_of[origin] = n + row
                continue
            a, b = self.renumbered(self.old[origin, 0], n), self.renumbered(self.old[origin, 1], n)
            self.new[row, 0], self.new[row, 1] = min(a, b), max(a, b)
            self.new[row, 2], self.new[row, 3] = self.order[row].weight, self.old[origin, 3]
        return 0

    cdef inline double renumbered(self, double node, Py_ssize_t n) noexcept nogil:
        return node if node < n else self.node_of[<Py_ssize_t>node - n]


def ascending(const double[:, ::1] matrix, call):
    """Merges that were made out of turn, in order of cost. Each comes after those of its children.

    The rules that allow this never put a parent below its child, so where rounding does, the parent
    is lifted.
    """
    cdef Py_ssize_t row, side, n = matrix.shape[0] + 1
    cdef Team team = Team(call, 50.0 * n)
    cdef Arena arena = Arena()
    cdef Keyed* order = <Keyed*>arena.take(n - 1, sizeof(Keyed))
    cdef double cost
    with nogil:
        for row in range(n - 1):
            heed_ctrl_c(row)
            cost = matrix[row, 2]
            for side in range(2):
                if matrix[row, side] >= n:
                    cost = max(cost, order[<Py_ssize_t>matrix[row, side] - n].weight)
            order[row] = Keyed(cost, row, 0)
    sort_together(order, n - 1, team)
    result = np.empty((n - 1, 4))
    cdef Renumbering job = Renumbering()
    job.old, job.new, job.order = matrix, result, order
    job.node_of = <int32_t*>arena.take(n - 1, sizeof(int32_t))
    for job.numbered in False, True:
        team.map(job, (n + STRIP - 2) // STRIP, 1.0)
    return result


def with_distances(matrix, double unit):
    """Turns costs that are squares in that unit into distances, in place. 0 is for other costs."""
    cdef double[:, ::1] rows = matrix
    cdef Py_ssize_t row
    if unit:
        for row in range(rows.shape[0]):
            rows[row, 2] = sqrt(rows[row, 2]) / unit
    return matrix
