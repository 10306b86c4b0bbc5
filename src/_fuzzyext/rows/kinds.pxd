from _fuzzyext.rows.packed cimport Packed


cdef bint is_packed(points) except -1  # if not, source.pxd reads the rows
cdef Packed packed_of(points)  # None unless they are
