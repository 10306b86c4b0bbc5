"""Ward's linkage in few dimensions, by rounds that merge all mutually nearest classes at once.

By Ward's rule a union is never nearer than its nearer part. So each such pair would be merged in
its turn, and a class keeps its nearest until one of the two is merged. A round runs on all threads
and in the order of the kd-tree, where single merges jump about in memory.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from _fuzzyext.linkage.centre_index cimport Indexed
from _fuzzyext.linkage.queue cimport Candidate
from _fuzzyext.linkage.updates cimport WARD
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.linkage_kernels cimport Nearest

cdef enum:
    STRIP = 1024  # slots in a task: some hundreds of microseconds of searching
    LEAST_YIELD = 16  # a round must merge away one class in this many; ties can prevent that
    FEWEST = 256  # classes that are worth a round

ctypedef enum Phase:
    SEARCHING
    COUNTING
    MERGING


cdef class Rounds(Job):
    cdef Indexed classes
    cdef Phase phase
    cdef Nearest* nearest  # by slot
    cdef unsigned char* changed  # by slot: whether its class has, since the last searches
    cdef Py_ssize_t* steps  # by task: the number of its pairs, and then the step of its first

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t slot, step = self.steps[task] if self.phase == MERGING else 0
        for slot in range(task * STRIP, min((task + 1) * STRIP, self.classes.index.count)):
            if self.phase == SEARCHING:
                self.search(slot)
            elif self.phase == COUNTING:
                self.changed[slot] = self.is_mutual(slot)
                step += self.changed[slot] & (slot < self.nearest[slot].index)
            elif self.changed[slot] and slot < self.nearest[slot].index:
                self.merge(slot, step)
                step += 1
        self.steps[task] = step
        return 0

    cdef inline void search(self, Py_ssize_t slot) noexcept nogil:
        if self.classes.node_in[slot] < 0:
            self.nearest[slot].index = -1
        elif self.changed[slot] or self.changed[self.nearest[slot].index]:
            self.nearest[slot] = self.classes.nearest_to(slot)

    cdef inline bint is_mutual(self, Py_ssize_t slot) noexcept nogil:
        cdef Py_ssize_t other = self.nearest[slot].index
        return other >= 0 and self.nearest[other].index == slot

    cdef inline void merge(self, Py_ssize_t slot, Py_ssize_t step) noexcept nogil:
        cdef const int32_t* node_in = self.classes.node_in
        cdef Nearest other = self.nearest[slot]
        cdef Candidate pair = Candidate(other.cost, node_in[slot], node_in[other.index])
        self.classes.unite(pair, self.classes.record(pair, step))
        self.classes.size[pair.node] = self.classes.size[pair.partner] = 0

    cdef Py_ssize_t sweep(self, Phase phase) except -1:
        """Returns the number of tasks."""
        cdef Py_ssize_t tasks = (self.classes.index.count + STRIP - 1) // STRIP
        self.phase = phase
        self.classes.team.map(self, tasks, self.classes.merged / <double>self.classes.n)
        return tasks

    cdef Py_ssize_t merge_all_pairs(self) except -1:
        """Returns their number."""
        cdef Py_ssize_t task, before = self.classes.merged, step = before
        self.sweep(SEARCHING)
        for task in range(self.sweep(COUNTING)):
            self.steps[task], step = step, step + self.steps[task]
        self.sweep(MERGING)
        self.classes.merged = step
        return step - before


def by_rounds(const double[:, ::1] rows, weights, call):
    """The linkage matrix with costs for heights, and its rows unsorted."""
    cdef Indexed classes = Indexed()
    cdef Rounds rounds = Rounds()
    cdef Py_ssize_t n = rows.shape[0], pairs = n
    classes.begin(rows, weights, WARD, call)
    rounds.classes = classes
    rounds.nearest = <Nearest*>classes.arena.take(n, sizeof(Nearest))
    rounds.changed = <unsigned char*>memset(classes.arena.take(n, 1), True, n)
    rounds.steps = <Py_ssize_t*>classes.arena.take(n // STRIP + 1, sizeof(Py_ssize_t))
    while FEWEST <= classes.living() <= LEAST_YIELD * pairs:
        pairs = rounds.merge_all_pairs()
        if classes.is_half_empty():
            classes.arrange(classes.index.count)
            memset(rounds.changed, True, classes.index.count)
        else:
            classes.refit_all()
    if classes.living() < classes.index.count:
        classes.arrange(classes.index.count)
    classes.merge_in_order(False)
    return classes.matrix
