"""Tells the kinds of row in fuzzyext/_model/rows.py apart."""

from _fuzzyext.rows.bits import Bits
from _fuzzyext.rows.sparse import Sparse


cdef bint is_packed(points) except -1:
    return hasattr(points.rows, "width")


cdef Packed packed_of(points):
    if not is_packed(points):
        return None
    return Bits(points) if hasattr(points.rows, "words") else Sparse(points)
