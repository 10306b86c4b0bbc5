"""The check of a supplied linkage matrix, in one pass."""

from libc.math cimport INFINITY

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c


def is_sound(const double[:, ::1] rows):
    cdef Py_ssize_t row, side, n = rows.shape[0] + 1
    cdef Arena arena = Arena()
    cdef double* size = <double*>arena.take(2 * n, sizeof(double))  # 0 once a node has been merged
    cdef double node
    for row in range(n):
        size[row] = 1
    for row in range(n - 1):
        heed_ctrl_c(row)
        size[n + row] = 0
        for side in range(2):
            node = rows[row, side]
            if not (0 <= node < n + row and node == <Py_ssize_t>node and size[<Py_ssize_t>node]):
                return False
            size[n + row] += size[<Py_ssize_t>node]
            size[<Py_ssize_t>node] = 0
        if rows[row, 3] != size[n + row] or not 0 <= rows[row, 2] < INFINITY:
            return False
    return True
