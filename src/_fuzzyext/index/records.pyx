"""What the searches for the farthest points share."""

from libc.math cimport INFINITY

from _fuzzyext.index.filter cimport UPPER
from _fuzzyext.index.tiles cimport estimate, filters, measure_pairs, worth_measuring
from _fuzzyext.runtime.threads cimport atomic_read, atomic_replace
from _fuzzyext.simd.search_kernels cimport Limits, Sieve

# Doubles that are not negative order like their bits, so a maximum is an integer atomic.
ctypedef union Word:
    double value
    int64_t bits


cdef class RecordSearch(Job):
    """Holds the greatest raw distance so far: one for each position, or one for all."""

    def __init__(self, Index index, double[::1] records, bint overall):
        self.index, self.records, self.step = index, <int64_t*>&records[0], not overall
        for i in range(LARGEST_LEAF):
            self.ones[i] = 1

    cdef void load(self, int leaf, Records* own) noexcept nogil:
        cdef const int64_t* records = self.records + self.index.nodes[leaf].start * self.step
        cdef Py_ssize_t i, step = self.step
        cdef double least = INFINITY
        cdef Word word
        for i in range(self.index.size(leaf)):
            word.bits = atomic_read(records + i * step)
            own.best[i] = word.value
            least = min(least, word.value)
        own.least = least

    cdef void publish(self, Py_ssize_t position, double raw) noexcept nogil:
        cdef int64_t* record = self.records + position * self.step
        cdef int64_t old = atomic_read(record)
        cdef Word word
        word.value = raw
        while old < word.bits and not atomic_replace(record, old, word.bits):
            old = atomic_read(record)

    cdef Py_ssize_t filtered(
        self, Desk* desk, int rows, int columns, const Records* a, const Records* b
    ) noexcept nogil:
        """Measures the pairs that may beat a row's record or, given `b`, a column's; counts them.

        Returns -1 if the whole tile is better measured.
        """
        # The sieve passes low values, so everything in it is negated.
        cdef double row_limits[LARGEST_LEAF]
        cdef double column_limits[LARGEST_LEAF]
        cdef Py_ssize_t i, found, count = self.index.size(columns)
        cdef double least = min(a.least, b.least) if b else a.least
        if not (least and filters(self.index, desk)):
            return -1
        if self.index.filter.prepare(rows, columns, UPPER, &desk.bases) <= least:
            return 0
        for i in range(self.index.size(rows)):
            row_limits[i] = -a.best[i]
        for i in range(LARGEST_LEAF):
            column_limits[i] = -b.best[i] if b and i < count else -INFINITY
        cdef Sieve sieve = Sieve(
            Limits(&self.ones[0], &row_limits[0], &row_limits[0]),
            Limits(&self.ones[0], &column_limits[0], &column_limits[0]),
            -INFINITY, -INFINITY, False, 1, 0,
        )
        found = estimate(self.index, desk, rows, columns, UPPER, &sieve)
        if worth_measuring(desk, found):
            return -1
        measure_pairs(self.index, desk, found)
        return found
