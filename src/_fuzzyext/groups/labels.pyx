"""Labels in order of first appearance, from shared sets."""

import numpy as np

from libc.stdint cimport int64_t

from _fuzzyext.groups.shared_sets cimport join, shared_root
from _fuzzyext.runtime.signals cimport heed_ctrl_c


def join_pairs(int64_t[::1] sets, const int64_t[::1] tails, const int64_t[::1] heads):
    """Joins the set of each tail to that of its head. Sets start as `arange(n)`."""
    cdef Py_ssize_t k
    with nogil:
        for k in range(tails.shape[0]):
            heed_ctrl_c(k)
            join(&sets[0], tails[k], heads[k])


def labels_of(int64_t[::1] sets, const int[::1] members=None):
    """Numbers the sets of these members, or of all, from 0."""
    cdef bint of_all = members is None
    cdef Py_ssize_t k, count = sets.shape[0] if of_all else members.shape[0]
    result = np.empty(count, np.int64)
    cdef int64_t[::1] labels = result
    cdef int[::1] by_root = np.full(sets.shape[0], -1, np.int32)
    cdef int64_t root
    cdef int classes = 0
    with nogil:
        for k in range(count):
            heed_ctrl_c(k)
            root = shared_root(&sets[0], k if of_all else members[k])
            if by_root[root] < 0:
                by_root[root] = classes
                classes += 1
            labels[k] = by_root[root]
    return result
