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

from _fuzzyext.linkage.queue cimport BRANCHES, drop_head, heapify, sink
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    STRIP = 16  # classes in a task of the survey

cdef double SURVEY_SHARE = 0.2  # of the progress


cdef class Survey(Job):
    cdef Classes classes

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t turn
        for turn in range(task * STRIP, min((task + 1) * STRIP, self.classes.living())):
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
        self.most_searches = most_searches
        self.survey(SURVEY_SHARE)
        return self.perform(helped)

    cdef int survey(self, double goal) except -1:
        """Gives each class its candidate, while progress moves up to `goal`."""
        cdef Survey survey = Survey()
        survey.classes = self
        return self.team.map(survey, (self.living() + STRIP - 1) // STRIP, goal)

    cdef int lead(self) except -1 nogil:
        cdef Py_ssize_t count = self.living(), searches = 0
        cdef Candidate head
        cdef Nearest found
        heapify(self.queue, count)
        while self.merged < self.n - 1 and searches < self.most_searches:
            head = self.queue[0]
            if not self.size[head.node]:
                drop_head(self.queue, &count)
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
        cdef int32_t node = self.record(pair, self.merged)
        self.merged += 1
        self.join(pair, node, nearest)
        self.size[pair.node] = self.size[pair.partner] = 0
        self.team.done = 1 - (1 - SURVEY_SHARE) * self.remaining(self.living() / <double>self.n)
        return node

    cdef int32_t record(self, Candidate pair, Py_ssize_t step) noexcept nogil:
        """Writes one row of the matrix, and returns its node."""
        cdef int32_t node = self.n + step
        self.size[node] = self.size[pair.node] + self.size[pair.partner]
        self.merges[step, 0] = min(pair.node, pair.partner)
        self.merges[step, 1] = max(pair.node, pair.partner)
        self.merges[step, 2] = pair.cost
        self.merges[step, 3] = self.size[node]
        return node

    cdef Candidate first_candidate(self, Py_ssize_t turn) noexcept nogil:
        """That of one class in each turn. Many threads call this at once."""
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
