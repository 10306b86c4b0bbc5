# The records and codes of fuzzyext/_model/graphs.py, which explains them.

from libc.stdint cimport int64_t
from libc.string cimport memcpy

ctypedef struct Class:
    double count, mass, volume, sharp, broad, flatness, first

ctypedef struct Border:
    double ties, sharp, broad
    float bridges
    int head

ctypedef enum Order:
    ALIKE
    DOUBTFUL

ctypedef struct Setting:
    double objects, neighbours, apart, min_mass, lights

ctypedef struct Bars:
    double surface, reach, step, crack, valley, ripple, wide_start, allowance, least_flatness
    double start, chance, relief, scant, credit

cdef enum:
    BATCH = 1024  # objects or classes in a task


cdef inline Py_ssize_t batches(Py_ssize_t count) noexcept nogil:
    return (count + BATCH - 1) // BATCH


cdef inline void* records_of(array) except? NULL:
    """Valid while the caller holds the contiguous `array`."""
    cdef const unsigned char[::1] view = array.view("u1")
    return <void*>&view[0] if view.shape[0] else NULL


cdef inline double rounded(double value) noexcept nogil:
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(double))
    bits = (bits + (1 << 28)) >> 29 << 29
    memcpy(&value, &bits, sizeof(double))
    return value
