"""Finds where dense rows lie. source.pxd reads them."""

from _fuzzyext.runtime.grid cimport Grid, grid_of


cdef Source source_of(rows) except *:
    cdef const double[:, ::1] scalings
    cdef const Scaling* first = NULL
    if hasattr(rows, "scalings"):
        scalings, rows = rows.scalings, rows.values
        first = <const Scaling*>&scalings[0, 0]
    cdef Grid grid = grid_of(rows)
    cdef Py_ssize_t room = 0 if grid.itemsize == sizeof(double) else grid.columns
    return Source(grid.data, grid.itemsize, grid.columns, first, room)
