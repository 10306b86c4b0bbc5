"""The closure under any t-norm in O(n³) time, in place: Floyd-Warshall by blocks of pivots.

With K the pivots, a round closes the block R[K, K], raises the pivot rows by R[K, K] ∘ R[K, :],
and then every other row i by R[i, K] ∘ R[K, :]. Each value written is the strength of a real path,
so an interrupted run leaves a relation with the same closure.
"""

from libc.string cimport memcpy

from _fuzzyext.relation.composition cimport Composition
from _fuzzyext.runtime.grid cimport Grid, cell, grid_of, parts
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.relation_kernels cimport DEPTH, TILE_ROWS, TNorm

cdef enum:
    COPIED_ROWS = 64


cdef class Copying(Job):
    cdef Grid source, out
    cdef const unsigned char* closed

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, row_bytes = self.out.columns * self.out.itemsize
        for i in range(task * COPIED_ROWS, min((task + 1) * COPIED_ROWS, self.out.rows)):
            if not self.closed[i]:
                memcpy(cell(self.out, i, 0), cell(self.source, i, 0), row_bytes)
        return 0


cdef class Pivots(Job):
    cdef Composition composition
    cdef char* block
    cdef int rows[DEPTH]

    cdef void close_block(self) noexcept nogil:
        cdef Grid out = self.composition.out
        cdef Py_ssize_t r, start = self.composition.start, depth = self.composition.depth
        cdef Py_ssize_t stride = DEPTH * out.itemsize
        for r in range(depth):
            self.rows[r] = <int>(start + r)
            memcpy(self.block + r * stride, cell(out, start + r, start), depth * out.itemsize)
        kernels().relation.warshall(self.composition.tnorm, out.itemsize, self.block, depth)
        for r in range(depth):
            memcpy(cell(out, start + r, start), self.block + r * stride, depth * out.itemsize)

    cdef int run(self, Py_ssize_t band, int worker) except -1 nogil:
        self.composition.pack(band)
        self.composition.raise_band(self.block, self.rows, self.composition.depth, band)
        self.composition.pack(band)
        return 0


def close_blocked(
    relation, out, TNorm tnorm, bint skips, call, const unsigned char[::1] finished=None
):
    """The rows marked in `finished` are in `out` already, and cost nothing."""
    cdef Composition job = Composition(out, out, out, tnorm, skips, call)
    cdef Py_ssize_t i, k, count, n = job.out.rows, rounds = parts(n, DEPTH)
    cdef const unsigned char* closed = <unsigned char*>job.arena.zeros(n, 1)
    if finished is not None:
        closed = &finished[0]

    cdef Copying copying = Copying()
    copying.source, copying.out, copying.closed = grid_of(relation), job.out, closed
    if copying.source.data != job.out.data:
        job.team.map(copying, parts(n, COPIED_ROWS))

    cdef Pivots pivots = Pivots()
    pivots.composition = job
    pivots.block = <char*>job.arena.zeros((min(n, DEPTH) + TILE_ROWS) * DEPTH, job.out.itemsize)
    cdef int* others = <int*>job.arena.take(n, sizeof(int))
    for k in range(rounds):
        with nogil:
            job.choose_terms(k)
            pivots.close_block()
            count = 0
            for i in range(n):
                others[count] = <int>i
                count += not closed[i] and i // DEPTH != k
        if rounds > 1:
            job.team.map(pivots, job.bands)
            job.raise_rows(others, count, (k + 1.0) / rounds)
