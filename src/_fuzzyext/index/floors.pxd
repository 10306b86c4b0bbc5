cimport cython

from _fuzzyext.index.kdtree cimport KdTree

cdef enum:
    MOST_CELLS = 32  # in a leaf for which gaps are looked up; with more, some gap is small anyway


@cython.final
cdef class Floors:
    cdef KdTree tree
    cdef const double[::1] of_points
    cdef const double[:, ::1] gaps
    cdef const int[::1] homes
    cdef double[::1] of_leaves  # by node, as are the next two: the least of its points' floors
    cdef int[:, ::1] cells  # from which its points come
    cdef int[::1] cell_counts  # 0 if they are too many

    cdef void bound(self, int rows, int columns, double* out) noexcept nogil
