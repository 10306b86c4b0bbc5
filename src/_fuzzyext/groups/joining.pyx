"""Joins the close pairs of a kd-tree's points as it finds them, so that no pair is stored.

Boxes skip the pairs that are too far apart. Classes skip those that are joined already, which
keeps the work low when the distance joins nearly everything. The classes that result do not depend
on the order in which the threads find the pairs.
"""

import numpy as np

from libc.float cimport DBL_MAX
from libc.math cimport ldexp
from libc.string cimport memcpy

from _fuzzyext.groups.shared_sets cimport apart, shared_root
from _fuzzyext.index.kdtree cimport DEPTH, Node
from _fuzzyext.runtime.threads cimport atomic_read, atomic_replace
from _fuzzyext.simd.metric cimport Metric, finished, metric_of


def raw_limit(points, double distance):
    """The greatest raw distance that is reported as `distance` or less.

    A finish rounds, so no formula inverts it exactly. It never decreases, though, and doubles that
    are not negative are in the order of their bits, which are bisected.
    """
    cdef Metric metric = metric_of(points)
    cdef int exponent = points.exponent
    cdef double raw = DBL_MAX
    cdef int64_t middle, high, low = 0
    memcpy(&high, &raw, sizeof(double))
    while low < high:
        middle = high - (high - low) // 2
        memcpy(&raw, &middle, sizeof(double))
        if ldexp(finished(&metric, raw), exponent) <= distance:
            low = middle
        else:
            high = middle - 1
    memcpy(&raw, &low, sizeof(double))
    return raw


cdef class Joining(Job):
    cdef bint may_touch(self, int leaf, int node, int worker) noexcept nogil:
        """Whether the boxes of the two allow a close pair."""
        return True

    cdef int compare(self, int rows, int columns, int64_t settled, int worker) except -1 nogil:
        """Joins the close pairs of two leaves. The rows whose root is `settled` may be left out."""
        raise NotImplementedError

    cdef object join_all(self):
        """The shared sets, by position."""
        cdef Py_ssize_t tasks = (self.tree.leaf_count + self.group - 1) // self.group
        result = np.arange(self.tree.count, dtype=np.int64)
        cdef int64_t[::1] sets = result
        self.sets = &sets[0]
        self.united = <int64_t*>self.arena.zeros(self.tree.node_count, sizeof(int64_t))
        self.typical = <int64_t*>self.arena.zeros(self.tree.node_count, sizeof(int64_t))
        self.team.done = 0
        self.team.map(self, tasks)
        self.across = True
        self.team.map(self, tasks, 1.0)
        return result

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        # The last leaves come first, so that each finds those after it joined up already.
        cdef Py_ssize_t number, stop = self.tree.leaf_count - task * self.group
        cdef int leaf
        for number in range(stop - 1, max(stop - self.group, 0) - 1, -1):
            leaf = self.tree.leaves[number]
            self.team.check(worker)
            if not self.across:
                self.compare(leaf, leaf, NO_CLASS, worker)
            elif not self.border or self.tree.nodes[leaf].start < self.border:
                self.search(leaf, worker)
            self.survey(leaf)
        return 0

    cdef void survey(self, int leaf) noexcept nogil:
        """Finds the class of most of the leaf's points, if there is one, by a running vote."""
        cdef Node node = self.tree.nodes[leaf]
        cdef int64_t root, leader = NO_CLASS, lead = 0
        cdef int i
        if atomic_read(self.united + leaf):
            return
        for i in range(node.start, node.stop):
            root = shared_root(self.sets, i)
            if not lead:
                leader = root
            lead += 1 if root == leader else -1
        atomic_replace(self.typical + leaf, atomic_read(self.typical + leaf), leader)
        if lead == node.stop - node.start:
            atomic_replace(self.united + leaf, False, True)

    cdef bint is_united(self, int node) noexcept nogil:
        cdef int right = self.tree.nodes[node].right
        if atomic_read(self.united + node):
            return True
        if not (right and atomic_read(self.united + node + 1) and atomic_read(self.united + right)):
            return False
        if apart(self.sets, self.tree.nodes[node].start, self.tree.nodes[right].start):
            return False
        atomic_replace(self.united + node, False, True)
        return True

    cdef bint are_joined(self, int a, int b) noexcept nogil:
        """Whether all points of both nodes are known to be one class."""
        return self.is_united(a) and self.is_united(b) and not apart(
            self.sets, self.tree.nodes[a].start, self.tree.nodes[b].start
        )

    cdef int search(self, int leaf, int worker) except -1 nogil:
        """Compares the leaf with the leaves after it, or with those beyond the border."""
        cdef int pending[DEPTH + 1]
        cdef int node, depth = 1
        cdef const Node* nodes = self.tree.nodes
        pending[0] = nodes[0].right if self.border else 0
        while depth:
            depth -= 1
            node = pending[depth]
            if nodes[node].stop <= nodes[leaf].stop or self.are_joined(leaf, node):
                continue
            if not self.may_touch(leaf, node, worker):
                continue
            if nodes[node].right:
                pending[depth], pending[depth + 1] = nodes[node].right, node + 1
                depth += 2
            else:
                self.team.check(worker)
                self.meet(leaf, node, worker)
        return 0

    cdef int meet(self, int leaf, int other, int worker) except -1 nogil:
        """Where most of both leaves is one class, only the other points need be compared."""
        cdef int64_t root = shared_root(self.sets, atomic_read(self.typical + leaf))
        if root != shared_root(self.sets, atomic_read(self.typical + other)):
            self.compare(leaf, other, NO_CLASS, worker)
            return 0
        if not atomic_read(self.united + leaf):
            self.compare(leaf, other, root, worker)
            self.survey(leaf)
        if not atomic_read(self.united + other):
            self.compare(other, leaf, root, worker)
        return 0

    cdef Py_ssize_t drop_settled(
        self, int leaf, int64_t settled, int* chosen, Py_ssize_t count
    ) noexcept nogil:
        """Keeps the chosen points of a leaf that have another root, and counts them."""
        cdef Py_ssize_t k, kept = 0
        if settled == NO_CLASS:
            return count
        for k in range(count):
            chosen[kept] = chosen[k]
            kept += shared_root(self.sets, self.tree.nodes[leaf].start + chosen[k]) != settled
        return kept
