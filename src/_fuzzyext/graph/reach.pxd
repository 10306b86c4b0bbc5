# The strong components of a small graph that gains arcs one by one, from its transitive closure.
#
# Each component has a root, and each root two sets of bits: the objects that it reaches, and those
# that reach it. Only the bits of roots are kept up to date.

from libc.stdint cimport uint64_t

from _fuzzyext.graph.sets cimport separate
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.simd.vector cimport lowest_bit

cdef enum:
    WORDS = 8  # in a set, which is a cache line
    MOST_OBJECTS = 64 * WORDS

ctypedef struct Reach:
    Py_ssize_t words  # those in use
    int* sets
    uint64_t* roots
    uint64_t* onward  # by root, as is the next
    uint64_t* backward
    uint64_t* gained  # scratch


cdef inline Reach without_arcs(int count, Arena arena):
    cdef uint64_t* bits = <uint64_t*>arena.zeros(2 * (count + 1) * WORDS, sizeof(uint64_t))
    cdef Reach reach = Reach(
        (count + 63) // 64, <int*>arena.take(count, sizeof(int)), bits, bits + 2 * WORDS,
        bits + (2 + count) * WORDS, bits + WORDS,
    )
    cdef uint64_t bit
    cdef int i
    separate(reach.sets, count)
    for i in range(count):
        bit = <uint64_t>1 << i % 64
        reach.roots[i // 64] |= bit
        reach.onward[i * WORDS + i // 64] = reach.backward[i * WORDS + i // 64] = bit
    return reach


cdef inline bint reaches(const Reach* reach, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """Both are roots."""
    return reach.onward[a * WORDS + (b >> 6)] >> (b & 63) & 1


cdef inline void add_to_each(
    const Reach* reach, uint64_t* table, const uint64_t* chosen, const uint64_t* extra
) noexcept nogil:
    """Adds `extra` to the set of each chosen root."""
    cdef Py_ssize_t word, k, words = reach.words
    cdef uint64_t* target
    cdef uint64_t bits
    for word in range(words):
        bits = chosen[word] & reach.roots[word]
        while bits:
            target = table + (64 * word + lowest_bit(bits)) * WORDS
            bits &= bits - 1
            for k in range(words):
                target[k] |= extra[k]


cdef inline int add_arc(Reach* reach, int a, int b, int* absorbed) noexcept nogil:
    """From a root to one that it does not reach yet. Lists the roots that a's component absorbs.

    Those lie on a path from b to a. Whatever reaches them reaches a, so a's sets serve for all.
    """
    cdef Py_ssize_t word, words = reach.words
    cdef const uint64_t* before = reach.backward + a * WORDS
    cdef const uint64_t* after = reach.onward + b * WORDS
    cdef uint64_t cycle, any_gained = 0
    cdef int count = 0
    for word in range(words):
        cycle = after[word] & before[word] & reach.roots[word]
        if word == a >> 6:
            cycle &= ~(<uint64_t>1 << (a & 63))
        reach.roots[word] ^= cycle
        reach.gained[word] = after[word] & ~reach.onward[a * WORDS + word] & reach.roots[word]
        any_gained |= reach.gained[word]
        while cycle:
            absorbed[count] = 64 * <int>word + lowest_bit(cycle)
            reach.sets[absorbed[count]] = a
            cycle &= cycle - 1
            count += 1
    if any_gained:
        add_to_each(reach, reach.onward, before, reach.gained)
        add_to_each(reach, reach.backward, reach.gained, before)
    return count
