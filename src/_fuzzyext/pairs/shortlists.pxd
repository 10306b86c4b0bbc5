# For each of some points, the k nearest of those offered so far. They ascend by finished distance
# and then by row, which is a total order, so a list does not depend on the order of the offers.

from libc.math cimport INFINITY

from _fuzzyext.simd.margins cimport past_ties
from _fuzzyext.simd.metric cimport Metric, finished

ctypedef struct Shortlists:
    Py_ssize_t k
    double* raw  # k for each point; infinite in an empty place
    int* who  # likewise; -1 in an empty place
    const Metric* metric
    const int* rows  # the row of each `who`


cdef inline Shortlists lists_from(Shortlists lists, Py_ssize_t point) noexcept nogil:
    """The same lists, numbered from this point's."""
    lists.raw += point * lists.k
    lists.who += point * lists.k
    return lists


cdef inline void empty_lists(const Shortlists* lists, Py_ssize_t points) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(points * lists.k):
        lists.raw[place], lists.who[place] = INFINITY, -1


cdef inline double limit_of(const Shortlists* lists, Py_ssize_t point) noexcept nogil:
    """Only a raw distance below this can enter the point's list."""
    return past_ties(lists.raw[(point + 1) * lists.k - 1])


cdef inline bint precedes(
    const Shortlists* lists, double raw, int who, double other_raw, int other
) noexcept nogil:
    if raw >= past_ties(other_raw):
        return False
    if other_raw >= past_ties(raw):
        return True
    cdef double distance = finished(lists.metric, raw), rival = finished(lists.metric, other_raw)
    return distance < rival or (distance == rival and lists.rows[who] < lists.rows[other])


cdef inline void insert(
    const Shortlists* lists, Py_ssize_t point, Py_ssize_t place, double raw, int who
) noexcept nogil:
    """Puts a newcomer at this place of the point's list, or as much earlier as it belongs."""
    cdef double* raws = lists.raw + point * lists.k
    cdef int* whos = lists.who + point * lists.k
    cdef double beyond = past_ties(raw)
    while place and (
        raws[place - 1] >= beyond or precedes(lists, raw, who, raws[place - 1], whos[place - 1])
    ):
        raws[place], whos[place] = raws[place - 1], whos[place - 1]
        place -= 1
    raws[place], whos[place] = raw, who


cdef inline void offer(
    const Shortlists* lists, Py_ssize_t point, double raw, int who
) noexcept nogil:
    """`who` must not be in the point's list already."""
    cdef Py_ssize_t last = (point + 1) * lists.k - 1
    if precedes(lists, raw, who, lists.raw[last], lists.who[last]):
        insert(lists, point, lists.k - 1, raw, who)
