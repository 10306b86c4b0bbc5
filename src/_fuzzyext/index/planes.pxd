from _fuzzyext.rows.source cimport Source

cdef enum:
    SAMPLE = 32  # rows that judge a split: enough to show a gap, few enough to sort by insertion
    NOWHERE = -2  # in place of a cut's feature

# Rows go to the left if this feature is below the pivot.
ctypedef struct Cut:
    Py_ssize_t feature
    double pivot

# `room` is for reading SAMPLE rows.
cdef Cut choose_cut(
    const Source* source, const int* rows, int count, bint by_median, double* room
) noexcept nogil
# For a leaf that holds two clusters or a long tail; else NOWHERE.
cdef Cut purifying_cut(const Source* source, const int* rows, int count) noexcept nogil
