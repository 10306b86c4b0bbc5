"""Rows at unit length, for the cosine and correlation distances."""

from libc.math cimport fabs, sqrt

from _fuzzyext.rows.source cimport Source, read_row, source_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.row_kernels cimport Scaling

cdef enum:
    GROUP = 4  # rows whose sums run side by side, since each sum must go in order
    STRIP = 64  # rows in a task: enough to outweigh its handing out, even with few features


cdef class Directions(Job):
    cdef Source source
    cdef Py_ssize_t count
    cdef bint centred
    cdef double* rooms  # GROUP rows for each worker
    cdef double* out  # the unit rows; NULL if only their scalings are wanted
    cdef Scaling* scalings

    cdef int over(self, rows, bint centred, call) except -1:
        cdef Arena arena = Arena()
        self.source, self.count, self.centred = source_of(rows), len(rows), centred
        cdef Team team = Team(call, 2.0 * self.count * self.source.features)
        self.rooms = <double*>arena.take(team.size * GROUP * self.source.features, sizeof(double))
        return team.map(self, (self.count + STRIP - 1) // STRIP)

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t top = task * STRIP, bottom = min(top + STRIP, self.count)
        cdef double* room = self.rooms + worker * GROUP * self.source.features
        while top < bottom:
            self.normalise(top, min(GROUP, bottom - top), room)
            top += GROUP
        return 0

    cdef void normalise(self, Py_ssize_t top, Py_ssize_t count, double* room) noexcept nogil:
        """The steps of `scaled` in simd/row_kernels.pxd, each of which needs the one before."""
        cdef const double* rows[GROUP]
        cdef double* work[GROUP]
        cdef Scaling found[GROUP]
        cdef double largest[GROUP]
        cdef double squares[GROUP]
        cdef Py_ssize_t r, k, features = self.source.features
        for r in range(GROUP):
            work[r], largest[r], squares[r] = room + r * features, 0, 0
            rows[r] = read_row(&self.source, top + min(r, count - 1), work[r])
            found[r].origin = found[r].mean = 0
            if self.centred:
                centre(rows[r], features, work[r], &found[r])
                rows[r] = work[r]
        for k in range(features):
            for r in range(GROUP):
                largest[r] = max(largest[r], fabs(rows[r][k]))
        for r in range(GROUP):
            divide(rows[r], largest[r], features, work[r])
        for k in range(features):
            for r in range(GROUP):
                squares[r] += work[r][k] * work[r][k]
        for r in range(count):
            found[r].largest, found[r].length = largest[r], sqrt(squares[r])
            if self.out:
                divide(work[r], found[r].length, features, self.out + (top + r) * features)
            else:
                self.scalings[top + r] = found[r]


cdef inline void divide(
    const double* row, double divisor, Py_ssize_t features, double* out
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(features):
        out[k] = row[k] / divisor


cdef inline void centre(
    const double* row, Py_ssize_t features, double* out, Scaling* scaling
) noexcept nogil:
    cdef double total = 0, origin = row[0]
    cdef Py_ssize_t k
    for k in range(features):
        out[k] = row[k] - origin
        total += out[k]
    for k in range(features):
        out[k] -= total / features
    scaling.origin, scaling.mean = origin, total / features


def directions(rows, bint centred, double[:, ::1] out, call):
    cdef Directions job = Directions()
    job.out = &out[0, 0]
    job.over(rows, centred, call)


def scalings(rows, bint centred, double[:, ::1] out, call):
    cdef Directions job = Directions()
    job.scalings = <Scaling*>&out[0, 0]
    job.over(rows, centred, call)
