"""The least and the greatest entry of a matrix, in one pass."""

from libc.math cimport INFINITY, NAN

from _fuzzyext.runtime.grid cimport Grid, grid_of, parts
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Range

cdef enum:
    PIECE = 1 << 17


cdef class Extremes(Job):
    cdef Grid matrix
    cdef Range* ranges

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t start = task * PIECE, itemsize = self.matrix.itemsize
        cdef Py_ssize_t count = min(PIECE, self.matrix.rows * self.matrix.columns - start)
        kernels().distance.widen(
            &self.ranges[worker], itemsize, self.matrix.data + start * itemsize, count
        )
        return 0


def extremes(matrix, call):
    cdef Arena arena = Arena()
    cdef Extremes job = Extremes()
    job.matrix = grid_of(matrix)
    cdef Py_ssize_t worker, size = job.matrix.rows * job.matrix.columns
    cdef Team team = Team(call, 0.3 * size)
    cdef double low = INFINITY, high = -INFINITY
    job.ranges = <Range*>arena.take(team.size, sizeof(Range))
    for worker in range(team.size):
        job.ranges[worker] = Range(low, high, False)
    team.map(job, parts(size, PIECE))
    for worker in range(team.size):
        if job.ranges[worker].has_nan:
            return NAN, NAN
        low, high = min(low, job.ranges[worker].low), max(high, job.ranges[worker].high)
    return low, high
