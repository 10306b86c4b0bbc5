"""Finds where dense rows lie. source.pxd reads them."""


cdef Source source_of(rows) except *:
    cdef const double[:, ::1] scalings
    cdef const Scaling* first = NULL
    if hasattr(rows, "scalings"):
        scalings, rows = rows.scalings, rows.values
        first = <const Scaling*>&scalings[0, 0]
    cdef const unsigned char[:, ::1] values = rows.view("B")  # Cython has no float16
    cdef Py_ssize_t itemsize = rows.itemsize, features = values.shape[1] // itemsize
    cdef Py_ssize_t room = 0 if itemsize == sizeof(double) else features
    return Source(<const char*>&values[0, 0], itemsize, features, first, room)
