"""A square matrix of distances, or of sums over features, turned into similarities."""

from _fuzzyext.runtime.grid cimport Grid, cell, grid_of, parts, write_row
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL
from _fuzzyext.simd.relation_kernels cimport DICE, TANIMOTO, Conversion

cdef enum:
    STRIP = 64


cdef class Converting(Job):
    cdef Grid matrix, out
    cdef Conversion conversion
    cdef double constant
    cdef double* totals
    cdef double* rows

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, n = self.out.rows
        cdef bint direct = self.out.itemsize == sizeof(double)
        cdef double* row
        for i in range(task * STRIP, min((task + 1) * STRIP, n)):
            row = <double*>cell(self.out, i, 0) if direct else self.rows + worker * n
            kernels().relation.convert(
                self.conversion, <const double*>cell(self.matrix, i, 0), n,
                self.totals[i] if self.conversion in (DICE, TANIMOTO) else self.constant,
                self.totals, row,
            )
            if not direct:
                write_row(self.out, i, row)
        return 0


def convert(matrix, Conversion conversion, double constant, out, call):
    cdef Arena arena = Arena()
    cdef Converting job = Converting()
    job.matrix, job.out = grid_of(matrix), grid_of(out)
    job.conversion, job.constant = conversion, constant
    cdef Py_ssize_t i, n = job.out.rows
    cdef Team team = Team(call, 0.5 * n * n)
    job.rows = <double*>arena.take(team.size * n, sizeof(double))
    job.totals = <double*>arena.zeros(n + PANEL, sizeof(double))
    for i in range(n):
        job.totals[i] = (<const double*>cell(job.matrix, i, i))[0]
    team.map(job, parts(n, STRIP), 1.0)
