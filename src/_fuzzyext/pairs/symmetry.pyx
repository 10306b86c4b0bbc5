"""Whether a square matrix equals its transpose."""

from cython cimport floating
from libc.math cimport fabs
from libc.stdint cimport int64_t

from _fuzzyext.runtime.threads cimport Job, Team, atomic_add, atomic_read
from _fuzzyext.simd.fetch cimport fetch

cdef enum:
    BLOCK = 64
    ROWS_AHEAD = 16


cdef class Asymmetry(Job):
    cdef const float* singles
    cdef const double* doubles
    cdef Py_ssize_t n
    cdef double tolerance
    cdef int64_t found

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t block
        cdef bint differs
        for block in range(task + 1):
            if atomic_read(&self.found):
                break
            if self.singles:
                differs = block_differs(self.singles, self.n, task, block, self.tolerance)
            else:
                differs = block_differs(self.doubles, self.n, task, block, self.tolerance)
            if differs:
                atomic_add(&self.found, 1)
        return 0


cdef bint block_differs(
    const floating* matrix, Py_ssize_t n, Py_ssize_t row_block, Py_ssize_t column_block,
    double tolerance,
) noexcept nogil:
    cdef Py_ssize_t i, j, top = row_block * BLOCK, left = column_block * BLOCK
    cdef Py_ssize_t height = min(BLOCK, n - top), width = min(BLOCK, n - left)
    cdef double mirror[BLOCK][BLOCK + 1]
    cdef const floating* row
    # Both blocks are read along their rows, which memory serves much faster than columns.
    for j in range(width):
        row = matrix + (left + j) * n + top
        fetch(row + ROWS_AHEAD * n, (BLOCK + 1) * sizeof(floating))
        for i in range(height):
            mirror[i][j] = row[i]
    for i in range(height):
        row = matrix + (top + i) * n + left
        fetch(row + BLOCK, (BLOCK + 1) * sizeof(floating))
        for j in range(width):
            if fabs(row[j] - mirror[i][j]) > tolerance:
                return True
    return False


def is_symmetric(const floating[:, ::1] matrix, double tolerance, call):
    cdef Asymmetry job = Asymmetry()
    if floating is float:
        job.singles = &matrix[0, 0]
    else:
        job.doubles = &matrix[0, 0]
    job.n, job.tolerance = matrix.shape[0], tolerance
    Team(call, 0.5 * job.n * job.n).map(job, (job.n + BLOCK - 1) // BLOCK)
    return not job.found
