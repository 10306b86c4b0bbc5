from cpython.exc cimport PyErr_CheckSignals


cdef inline int heed_ctrl_c(Py_ssize_t step) except -1 nogil:
    """For a serial loop of short steps that has no team."""
    if step & 0x3FFFF == 0x3FFFF:
        with gil:
            PyErr_CheckSignals()
    return 0
