"""Two-valued rows, a bit for each feature.

A block holds a slice for each feature, and a row is the list of its set bits. Adding up those
slices counts its overlap with all of the block's rows at once, in five logical operations for each
set bit: far fewer than a population count for each pair, and the fewer the sparser the row is.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memcmp, memset

from _fuzzyext.rows.hashing cimport hash_of_word
from _fuzzyext.rows.packed cimport Packed
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport ABSOLUTES, SQUARES
from _fuzzyext.simd.overlap_kernels cimport ADDENDS, SLICE_BYTES, SLICE_WORDS, from_overlap
from _fuzzyext.simd.vector cimport lowest_bit


cdef inline Py_ssize_t ones_in(uint64_t word) noexcept nogil:
    """Sums over 2, 4 and 8 bits, then over the bytes: not every processor has an instruction."""
    word -= word >> 1 & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL)
    return ((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


cdef inline Py_ssize_t whole_steps(Py_ssize_t count) noexcept nogil:
    return (count + ADDENDS - 1) // ADDENDS * ADDENDS


@cython.final
cdef class Bits(Packed):
    cdef const uint64_t[:, ::1] words
    cdef Py_ssize_t block_words  # a slice for each feature, and an empty one that pads the lists
    cdef uint64_t* slices
    cdef uint16_t** lists  # by row

    def __init__(self, points):
        cdef double gap = fabs(points.rows.on - points.rows.off)
        cdef Py_ssize_t i
        self.describe(points)
        self.words = points.rows.words
        if self.metric.fold in (SQUARES, ABSOLUTES):
            self.weight = gap * gap if self.metric.fold == SQUARES else gap
        with nogil:
            for i in range(self.count):
                heed_ctrl_c(i)
                self.sizes[i] = self.shared(i, i)
                self.entries += <Py_ssize_t>self.sizes[i]

    cdef inline Py_ssize_t shared(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t k, total = 0
        for k in range(self.words.shape[1]):
            total += ones_in(self.words[i, k] & self.words[j, k])
        return total

    cdef uint64_t hash(self, Py_ssize_t i) noexcept nogil:
        cdef uint64_t total = 0
        cdef Py_ssize_t k
        for k in range(self.words.shape[1]):
            total += hash_of_word(k, self.words[i, k])
        return total

    cdef bint equal(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef size_t length = self.words.shape[1] * sizeof(uint64_t)
        return memcmp(&self.words[i, 0], &self.words[j, 0], length) == 0

    cdef double raw(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef double sizes = self.sizes[i] + self.sizes[j]
        return self.weight * from_overlap(self.metric.fold, sizes, self.shared(i, j))

    cdef int invert(self, Team team) except -1:
        cdef Py_ssize_t position, count = self.starts[self.blocks]
        cdef uint16_t* free = <uint16_t*>self.arena.take(
            self.entries + count * ADDENDS, sizeof(uint16_t)
        )
        self.block_words = (self.metric.features + 1) * SLICE_WORDS
        self.slices = <uint64_t*>self.arena.take(self.blocks * self.block_words, sizeof(uint64_t))
        self.lists = <uint16_t**>self.arena.take(self.count, sizeof(uint16_t*))
        for position in range(count):
            self.lists[self.order[position]] = free
            free += whole_steps(<Py_ssize_t>self.sizes[self.order[position]])
        self.room = (self.metric.features // ADDENDS + 1 + ADDENDS) * SLICE_WORDS
        return team.map(self, self.blocks)

    cdef int run(self, Py_ssize_t block, int worker) except -1 nogil:
        """Writes a block's slices, and the lists of its rows."""
        cdef uint8_t* slices = <uint8_t*>(self.slices + block * self.block_words)
        cdef uint16_t* listed
        cdef Py_ssize_t lane, row, k, feature, count
        cdef uint64_t word
        memset(slices, 0, self.block_words * sizeof(uint64_t))
        for lane in range(self.starts[block + 1] - self.starts[block]):
            row = self.order[self.starts[block] + lane]
            listed, count = self.lists[row], 0
            for k in range(self.words.shape[1]):
                word = self.words[row, k]
                while word:
                    feature = 64 * k + lowest_bit(word)
                    slices[feature * SLICE_BYTES + lane % SLICE_BYTES] |= 1 << lane // SLICE_BYTES
                    listed[count] = <uint16_t>feature
                    count += 1
                    word &= word - 1
            for k in range(count, whole_steps(count)):
                listed[k] = <uint16_t>self.metric.features
        return 0

    cdef void overlaps(
        self, Py_ssize_t i, Py_ssize_t block, double* room, double* out
    ) noexcept nogil:
        kernels().overlap.count_bits(
            self.slices + block * self.block_words, self.lists[i], <Py_ssize_t>self.sizes[i],
            <uint64_t*>room, out,
        )
