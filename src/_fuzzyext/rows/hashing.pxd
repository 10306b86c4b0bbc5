# A row's hash is a sum over its features, so that the terms do not wait for each other.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef inline uint64_t mixed(uint64_t bits) noexcept nogil:
    """The factor is 2⁶⁴ over the golden ratio, which spreads every bit over the high ones."""
    return (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t hash_of_word(Py_ssize_t place, uint64_t word) noexcept nogil:
    return mixed(mixed(word) + <uint64_t>place * 0xD6E8FEB86659FD93ULL)  # any large odd number


cdef inline uint64_t hash_of_value(Py_ssize_t feature, double value) noexcept nogil:
    cdef uint64_t bits
    value += 0.0  # -0 becomes 0
    memcpy(&bits, &value, sizeof(double))
    return hash_of_word(feature, bits)
