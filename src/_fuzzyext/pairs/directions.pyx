"""Rows scaled to unit length, for the cosine and correlation distances."""

from libc.math cimport fabs, sqrt

from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    GROUP = 4  # rows whose sums run side by side, since each sum must go in order
    STRIP = 64


cdef class Directions(Job):
    cdef const double[:, ::1] rows
    cdef double[:, ::1] out
    cdef bint centred

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t top = task * STRIP, bottom = min(top + STRIP, self.rows.shape[0])
        while top < bottom:
            self.normalise(top, min(GROUP, bottom - top))
            top += GROUP
        return 0

    cdef void normalise(self, Py_ssize_t top, Py_ssize_t count) noexcept nogil:
        cdef const double* source[GROUP]
        cdef double* target[GROUP]
        cdef double totals[GROUP]
        cdef Py_ssize_t r, k, features = self.rows.shape[1]
        for r in range(GROUP):
            source[r] = &self.rows[top + min(r, count - 1), 0]
            target[r] = &self.out[top + min(r, count - 1), 0]
            totals[r] = 0
        if self.centred:
            for r in range(count):
                centre(source[r], features, target[r])
            for r in range(GROUP):
                source[r] = target[r]
        for k in range(features):
            for r in range(GROUP):
                totals[r] = max(totals[r], fabs(source[r][k]))
        for r in range(count):
            divide(source[r], totals[r], features, target[r])
        for r in range(GROUP):
            totals[r] = 0
        for k in range(features):
            for r in range(GROUP):
                totals[r] += target[r][k] * target[r][k]
        for r in range(count):
            divide(target[r], sqrt(totals[r]), features, target[r])


cdef inline void divide(
    const double* row, double divisor, Py_ssize_t features, double* out
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(features):
        out[k] = row[k] / divisor


cdef inline void centre(const double* row, Py_ssize_t features, double* out) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t k
    for k in range(features):
        out[k] = row[k] - row[0]
        total += out[k]
    for k in range(features):
        out[k] -= total / features


def directions(const double[:, ::1] rows, bint centred, double[:, ::1] out, call):
    cdef Directions job = Directions()
    job.rows, job.centred, job.out = rows, centred, out
    cdef Team team = Team(call, 2.0 * rows.shape[0] * rows.shape[1])
    team.map(job, (rows.shape[0] + STRIP - 1) // STRIP)
