# The one accessor of dense rows. Whatever their type, a reader sees float64 values, and the same
# ones each time. A row that must be decoded is written to *room* that the reader supplies.

from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.metric cimport PANEL, panels_for
from _fuzzyext.simd.row_kernels cimport Scaling, scaled, stored
from _fuzzyext.simd.vector cimport prefetch

ctypedef struct Source:
    const char* values  # row by row
    Py_ssize_t itemsize, features
    const Scaling* scalings  # by row; NULL if rows are read as they are stored, as float64 is
    Py_ssize_t room  # the doubles that reading a row needs: 0 if it is read in place


# Of an array or of `UnitRows`, which the caller keeps alive.
cdef Source source_of(rows) except *


cdef inline Source doubles(const double* values, Py_ssize_t features) noexcept nogil:
    return Source(<const char*>values, sizeof(double), features, NULL, 0)


cdef inline const double* read_row(
    const Source* source, Py_ssize_t row, double* room
) noexcept nogil:
    if not source.room:
        return <const double*>source.values + row * source.features
    kernels().rows.decode(
        source.values + row * source.features * source.itemsize, source.itemsize, source.features,
        source.scalings + row if source.scalings else NULL, room,
    )
    return room


cdef inline double read_value(
    const Source* source, Py_ssize_t row, Py_ssize_t feature
) noexcept nogil:
    cdef Py_ssize_t at = row * source.features + feature
    if not source.room:
        return (<const double*>source.values)[at]
    cdef double value = stored(source.values, source.itemsize, at)
    return scaled(value, source.scalings[row]) if source.scalings else value


cdef inline void fetch_rows(const Source* source, const int* rows, Py_ssize_t count) noexcept nogil:
    """Asks for the starts of scattered rows all at once, so that the waits for memory overlap."""
    cdef Py_ssize_t k
    for k in range(count):
        prefetch(source.values + rows[k] * source.features * source.itemsize)


cdef inline void pack(
    const Source* source, const int* order, Py_ssize_t first, Py_ssize_t count, double* room,
    double* panels,
) noexcept nogil:
    """Packs `count` rows from `first` on, in `order` if given. The last fills the spare lanes."""
    cdef Py_ssize_t slot, feature, features = source.features
    cdef const double* row = NULL
    cdef double* lane
    if order:
        fetch_rows(source, order + first, count)
    for slot in range(panels_for(count) * PANEL):
        if slot < count:
            row = read_row(source, order[first + slot] if order else first + slot, room)
        lane = panels + (slot - slot % PANEL) * features + slot % PANEL
        for feature in range(features):
            lane[feature * PANEL] = row[feature]
