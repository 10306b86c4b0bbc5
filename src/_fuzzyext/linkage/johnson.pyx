"""Johnson's procedure: merge the two closest classes until one is left.

Leaves are the nodes 0 to n - 1, and each merge makes the next node. The cost of joining two nodes
never changes, and the pair is the charge of the newer one. So a node's candidate, the cheapest
pair in its charge, stays a lower bound when the partner is merged away, and needs a new search only
if it comes to the head of the queue. No rule is assumed, so inversions are handled too.

This is Müllner's generic algorithm (2011), with pairs assigned by age: a growing
class that is everyone's nearest then costs one search for each merge, not n. Contrived costs can
still take n² searches, so a caller that has another way may set a limit.
"""

import numpy as np

from libc.math cimport INFINITY

from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    BRANCHES = 4  # of the queue's heap: one cache line of candidates
    STRIP = 16  # leaves in a task of the survey

cdef double SURVEY_SHARE = 0.2  # of the progress


cdef inline void sink(
    Candidate* heap, Py_ssize_t count, Py_ssize_t at, Candidate candidate
) noexcept nogil:
    """It stays above its equals, so that among ties a fresh candidate is taken at once."""
    cdef Py_ssize_t child, least
    while BRANCHES * at + 1 < count:
        least = BRANCHES * at + 1
        for child in range(least, least + BRANCHES):
            prefetch(heap + min(BRANCHES * child + 1, count))
        for child in range(least + 1, min(least + BRANCHES, count)):
            least = child if heap[child].cost < heap[least].cost else least
        if heap[least].cost >= candidate.cost:
            break
        heap[at] = heap[least]
        at = least
    heap[at] = candidate


cdef class Survey(Job):
    cdef Classes classes

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t turn
        for turn in range(task * STRIP, min((task + 1) * STRIP, self.classes.n)):
            self.classes.queue[turn] = self.classes.first_candidate(turn)
        return 0


cdef class Classes(Relay):
    """The classes that are left. A subclass knows their costs."""

    cdef int open(self, Py_ssize_t n, weights, Team team) except -1:
        """`weights` are those of the leaves, or None for ones."""
        cdef const double[::1] given = weights
        cdef Py_ssize_t leaf
        self.n, self.team, self.arena = n, team, Arena()
        self.size = <double*>self.arena.take(2 * n, sizeof(double))
        self.queue = <Candidate*>self.arena.take(n + BRANCHES, sizeof(Candidate)) + BRANCHES - 1
        self.merges = self.matrix = np.empty((n - 1, 4))
        for leaf in range(n):
            self.size[leaf] = 1 if weights is None else given[leaf]
        return 0

    cdef int merge_in_order(self, bint helped, double most_searches=INFINITY) except -1:
        """Merges all, unless stale candidates take more searches than allowed."""
        cdef Survey survey = Survey()
        survey.classes, self.most_searches = self, most_searches
        self.team.map(survey, (self.n + STRIP - 1) // STRIP, SURVEY_SHARE)
        return self.perform(helped)

    cdef int lead(self) except -1 nogil:
        cdef Py_ssize_t at, count = self.n, searches = 0
        cdef Candidate head
        cdef Nearest found
        for at in reversed(range(count // BRANCHES + 1)):
            sink(self.queue, count, at, self.queue[at])
        while self.merged < self.n - 1 and searches < self.most_searches:
            head = self.queue[0]
            if not self.size[head.node]:
                count -= 1
                sink(self.queue, count, 0, self.queue[count])
                continue
            self.team.check(0)
            if self.size[head.partner]:
                head.node = self.merge(head, &found)
            else:
                self.search(head.node, &found)
                searches += 1
            sink(self.queue, count, 0, Candidate(found.cost, head.node, found.index))
        return 0

    cdef int merge(self, Candidate pair, Nearest* nearest) except -1 nogil:
        """Returns the new node, and finds its nearest."""
        cdef int32_t node = self.n + self.merged
        self.size[node] = self.size[pair.node] + self.size[pair.partner]
        self.merges[self.merged, 0] = min(pair.node, pair.partner)
        self.merges[self.merged, 1] = max(pair.node, pair.partner)
        self.merges[self.merged, 2] = pair.cost
        self.merges[self.merged, 3] = self.size[node]
        self.join(pair, node, nearest)
        self.size[pair.node] = self.size[pair.partner] = 0
        self.merged += 1
        self.team.done = 1 - (1 - SURVEY_SHARE) * self.remaining(1 - <double>self.merged / self.n)
        return node

    cdef Candidate first_candidate(self, Py_ssize_t turn) noexcept nogil:
        """That of one leaf for each of n turns. Many threads call this at once."""
        return Candidate(INFINITY, turn, -1)

    cdef int search(self, int32_t node, Nearest* nearest) except -1 nogil:
        """Finds the cheapest partner among the older nodes, or more; if none, at infinite cost."""
        raise NotImplementedError

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        """Replaces the pair by `node`, and finds that node's nearest."""
        raise NotImplementedError

    cdef double remaining(self, double left) noexcept nogil:
        """The share of the work that remains when this share of the classes is left."""
        return left * left
