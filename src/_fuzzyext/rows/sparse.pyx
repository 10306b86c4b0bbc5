"""Sparse rows. A block lists, for each feature that it has, the rows that have it.

Sizes and overlaps are summed in the order of the features. Rows with nothing in common are then
at exactly the sum of their sizes, so that ties stay ties; a unit row's size counts as exactly 1.
Between close rows the formula would cancel, and there the differences themselves are folded.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memset

from _fuzzyext.rows.hashing cimport hash_of_value
from _fuzzyext.rows.packed cimport Packed
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.margins cimport size_margin
from _fuzzyext.simd.metric cimport ABSOLUTES, HALF, SQUARES
from _fuzzyext.simd.overlap_kernels cimport BLOCK, Posting, Term, from_overlap, overlap

# Above it, cancellation costs at most four bits. fuzzyext/_fallback/sparse.py has the same share.
cdef double CLOSE = 1.0 / 16

cdef enum:
    MANY_CLOSE = 10  # from so many pairs, one row is quicker folded with the whole block
    FREQUENT = 32  # from so many postings, a pass of vectors over all BLOCK lanes is quicker

ctypedef struct Block:
    Posting* postings  # in the order of their features
    Term* terms
    double* dense
    Py_ssize_t posting_count, term_count, frequent_count


cdef int by_feature(const void* a, const void* b) noexcept nogil:
    return (<const Posting*>a).feature - (<const Posting*>b).feature


cdef inline double term_of(bint squares, double difference) noexcept nogil:
    return difference * difference if squares else fabs(difference)


cdef inline int32_t run_at(const Block* block, Py_ssize_t first) noexcept nogil:
    """How many postings from this one on are of one feature."""
    cdef Py_ssize_t stop = first + 1
    cdef int32_t feature = block.postings[first].feature
    while stop < block.posting_count and block.postings[stop].feature == feature:
        stop += 1
    return <int32_t>(stop - first)


@cython.final
cdef class Sparse(Packed):
    cdef const int64_t[::1] row_starts
    cdef const int32_t* features  # by entry, as are the next two
    cdef const double* values
    cdef int32_t* keys  # the number of its term within its row's block
    cdef object rows  # owns those
    cdef Py_ssize_t longest  # row, in entries
    cdef bint negative  # whether any value is
    cdef Block* inverted
    cdef bint sorted  # whether the postings are, so that the terms come next

    def __init__(self, points):
        cdef const int32_t[::1] features = points.rows.features
        cdef const double[::1] values = points.rows.values
        cdef Py_ssize_t i, k
        cdef double size
        self.describe(points)
        self.rows, self.row_starts, self.entries = points.rows, points.rows.starts, len(values)
        if self.entries:
            self.features, self.values = &features[0], &values[0]
        if self.metric.fold in (SQUARES, ABSOLUTES):  # the other folds count, which is exact
            self.close = CLOSE
        with nogil:
            for i in range(self.count):
                heed_ctrl_c(i)
                size = 0
                for k in range(self.row_starts[i], self.row_starts[i + 1]):
                    size += overlap(self.metric.fold, values[k], values[k])
                    self.negative |= values[k] < 0
                self.sizes[i] = 1 if self.metric.finish == HALF else size
                self.longest = max(self.longest, self.length(i))

    cdef inline Py_ssize_t length(self, Py_ssize_t i) noexcept nogil:
        return self.row_starts[i + 1] - self.row_starts[i]

    cdef uint64_t hash(self, Py_ssize_t i) noexcept nogil:
        cdef uint64_t total = 0
        cdef Py_ssize_t k
        for k in range(self.row_starts[i], self.row_starts[i + 1]):
            total += hash_of_value(self.features[k], self.values[k])
        return total

    cdef bint equal(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t a = self.row_starts[i], b = self.row_starts[j], count = self.length(i)
        return count == self.length(j) and not (count and (
            memcmp(self.features + a, self.features + b, count * sizeof(int32_t))
            or memcmp(self.values + a, self.values + b, count * sizeof(double))
        ))

    cdef double raw(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t a = self.row_starts[i], a_stop = self.row_starts[i + 1]
        cdef Py_ssize_t b = self.row_starts[j], b_stop = self.row_starts[j + 1]
        cdef double x, y, shared = 0, folded = 0, sizes = self.sizes[i] + self.sizes[j]
        cdef bint in_a, in_b
        while a < a_stop or b < b_stop:
            in_a = b == b_stop or (a < a_stop and self.features[a] <= self.features[b])
            in_b = a == a_stop or (b < b_stop and self.features[b] <= self.features[a])
            x, y = self.values[a] if in_a else 0, self.values[b] if in_b else 0
            if in_a and in_b:
                shared += overlap(self.metric.fold, x, y)
            folded += term_of(self.metric.fold == SQUARES, x - y)
            a, b = a + in_a, b + in_b
        cdef double raw = from_overlap(self.metric.fold, sizes, shared)
        return folded if raw < sizes * self.close else raw

    cdef double bound(self, const double* a, const double* b, bint far) noexcept nogil:
        """Under squares an overlap is a product, which only Cauchy and Schwarz bound."""
        cdef double sizes = a[1] + b[1], margin = size_margin(self.longest) * sizes
        cdef double lesser = min(a[1], b[1]), greater = max(a[0], b[0], lesser)
        if far and self.negative and self.metric.fold == SQUARES:
            return sizes + 2 * sqrt(a[1]) * sqrt(b[1]) + margin
        if far or not self.close:
            return Packed.bound(self, a, b, far)
        if self.metric.fold == SQUARES:
            return max((sqrt(greater) - sqrt(lesser)) ** 2 - margin, 0.0)
        return max(greater - lesser - margin, 0.0)

    cdef int invert(self, Team team) except -1:
        cdef Py_ssize_t number, position
        cdef Block* block
        cdef Posting* free = <Posting*>self.arena.take(self.entries, sizeof(Posting))
        self.keys = <int32_t*>self.arena.take(self.entries, sizeof(int32_t))
        self.inverted = <Block*>self.arena.zeros(self.blocks, sizeof(Block))
        for number in range(self.blocks):
            self.inverted[number].postings = free
            for position in range(self.starts[number], self.starts[number + 1]):
                free += self.length(self.order[position])
        team.map(self, self.blocks)
        for number in range(self.blocks):
            block = self.inverted + number
            block.terms = <Term*>self.arena.take(block.term_count, sizeof(Term))
            block.dense = <double*>self.arena.take(block.frequent_count * BLOCK, sizeof(double))
            self.room = max(self.room, block.term_count)  # for a pointer to each term's match
        self.sorted = True
        return team.map(self, self.blocks)

    cdef int run(self, Py_ssize_t number, int worker) except -1 nogil:
        cdef const int* rows = self.order + self.starts[number]
        cdef Py_ssize_t count = self.starts[number + 1] - self.starts[number]
        if self.sorted:
            self.write_terms(self.inverted + number, rows, count)
        else:
            self.sort_postings(self.inverted + number, rows, count)
        return 0

    cdef void sort_postings(self, Block* block, const int* rows, Py_ssize_t count) noexcept nogil:
        """Counts the terms too."""
        cdef Py_ssize_t k, total = 0, first = 0
        cdef int32_t lane, run
        for lane in range(count):
            for k in range(self.row_starts[rows[lane]], self.row_starts[rows[lane] + 1]):
                block.postings[total] = Posting(self.features[k], lane, self.values[k])
                total += 1
        block.posting_count = total
        qsort(block.postings, block.posting_count, sizeof(Posting), by_feature)
        while first < block.posting_count:
            run = run_at(block, first)
            block.term_count += 1
            block.frequent_count += run >= FREQUENT
            first += run

    cdef void write_terms(self, Block* block, const int* rows, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t next_entry[BLOCK]  # each row's entries come by in their own order
        cdef double* dense = block.dense
        cdef Py_ssize_t k, first = 0
        cdef Posting posting
        cdef int32_t key, run
        for k in range(count):
            next_entry[k] = self.row_starts[rows[k]]
        memset(dense, 0, block.frequent_count * BLOCK * sizeof(double))
        for key in range(block.term_count):
            run = run_at(block, first)
            posting = block.postings[first]
            block.terms[key] = Term(block.postings + first, NULL, posting.feature, run)
            for k in range(first, first + run):
                posting = block.postings[k]
                self.keys[next_entry[posting.lane]] = key
                next_entry[posting.lane] += 1
                if run >= FREQUENT:
                    dense[posting.lane] = posting.value
            if run >= FREQUENT:
                block.terms[key].dense = dense
                dense += BLOCK
            first += run

    cdef void meet(self, Py_ssize_t rows, Py_ssize_t columns, double* room) noexcept nogil:
        """Finds each term of the first block in the second, with no branch to mispredict."""
        cdef Block own = self.inverted[rows], other = self.inverted[columns]
        cdef size_t* matches = <size_t*>room
        cdef Py_ssize_t a = 0, b = 0
        cdef int32_t ahead
        while a < own.term_count and b < other.term_count:
            ahead = own.terms[a].feature - other.terms[b].feature
            matches[a] = <size_t>(other.terms + b) * (ahead == 0)
            a, b = a + (ahead <= 0), b + (ahead >= 0)
        memset(matches + a, 0, (own.term_count - a) * sizeof(size_t))

    cdef void overlaps(
        self, Py_ssize_t i, Py_ssize_t block, double* room, double* out
    ) noexcept nogil:
        cdef Py_ssize_t first = self.row_starts[i]
        kernels().overlap.add_overlaps(
            self.metric.fold, self.values + first, self.keys + first, self.length(i),
            <const Term**>room, out,
        )

    cdef void mend(self, Py_ssize_t i, Py_ssize_t block, double* out) noexcept nogil:
        """Most pairs are close if one column outweighs the rest, as a year beside words does."""
        cdef Py_ssize_t lanes[BLOCK]
        cdef double folded[BLOCK]
        cdef Py_ssize_t k, count = 0, start = self.starts[block]
        for k in range(self.starts[block + 1] - start):
            lanes[count] = k
            count += out[k] < (self.sizes[i] + self.lane_sizes[block * BLOCK + k]) * self.close
        if count < MANY_CLOSE:
            for k in range(count):
                out[lanes[k]] = self.raw(i, self.order[start + lanes[k]])
            return
        self.fold_block(i, self.inverted + block, folded)
        for k in range(count):
            out[lanes[k]] = folded[lanes[k]]

    cdef void fold_block(self, Py_ssize_t i, const Block* block, double* out) noexcept nogil:
        """Folds a row's differences from each lane. Each sum goes in the order of the features."""
        cdef const Posting* posting = block.postings
        cdef const Posting* end = posting + block.posting_count
        cdef bint squares = self.metric.fold == SQUARES
        cdef double column[BLOCK]
        cdef Py_ssize_t k, lane
        memset(out, 0, BLOCK * sizeof(double))
        for k in range(self.row_starts[i], self.row_starts[i + 1]):
            while posting < end and posting.feature < self.features[k]:
                out[posting.lane] += term_of(squares, posting.value)
                posting += 1
            memset(column, 0, BLOCK * sizeof(double))
            while posting < end and posting.feature == self.features[k]:
                column[posting.lane] = posting.value
                posting += 1
            for lane in range(BLOCK):
                out[lane] += term_of(squares, self.values[k] - column[lane])
        while posting < end:
            out[posting.lane] += term_of(squares, posting.value)
            posting += 1
