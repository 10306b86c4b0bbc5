"""The shortest paths through the leaves of each node. fuzzyext/trees/ordering.py explains them.

A node's path is a path of its left child, one step across, and a path of its right child: two
min-plus products. The steps across are read above the diagonal, so the new lengths are written
below it, and mirrored once the node is done.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    STRIP = 8  # first ends that share each row that is read
    SHARED = 2000000  # the fewest sums that are worth starting threads for

# The places of a node are start to stop, and those of its right child begin at border.
ctypedef struct Span:
    int32_t start, border, stop

ctypedef struct Places:
    Py_ssize_t start, stop


cdef inline Places far_ends(Span node, Py_ssize_t end) noexcept nogil:
    """Where a path that begins at `end` can end. A leaf has its border at its start."""
    if node.border == node.start:
        return Places(node.start, node.stop)
    if end < node.border:
        return Places(node.border, node.stop)
    return Places(node.start, node.border)


cdef inline void extend(
    double* shortest, double length, const double* further, Places places
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(places.start, places.stop):
        shortest[k] = min(shortest[k], length + further[k])


cdef inline Py_ssize_t strips_in(Py_ssize_t count) noexcept nogil:
    return (count + STRIP - 1) // STRIP


cdef class Joining(Job):
    """A task is a strip of first ends under one child of the left child."""

    cdef Team team
    cdef double* table
    cdef double* scratch  # 2 * STRIP rows for each worker
    cdef Py_ssize_t n
    cdef Span left, right

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, k, n = self.n, early = strips_in(self.left.border - self.left.start)
        cdef Py_ssize_t first = self.left.start + task * STRIP, stop = self.left.border
        if task >= early:
            first, stop = self.left.border + (task - early) * STRIP, self.left.stop
        cdef Py_ssize_t count = min(STRIP, stop - first)
        cdef double* table = self.table
        cdef double* across = self.scratch + worker * 2 * STRIP * n  # up to the right child
        cdef double* through = across + STRIP * n
        cdef Places exits = far_ends(self.left, first)
        cdef Places right = Places(self.right.start, self.right.stop)
        for i in range(count):
            for k in range(right.start, right.stop):
                across[i * n + k] = through[i * n + k] = INFINITY
        for k in range(exits.start, exits.stop):
            for i in range(count):
                extend(across + i * n, table[(first + i) * n + k], table + k * n, right)
        self.team.check(worker)
        for k in range(right.start, right.stop):
            for i in range(count):
                extend(through + i * n, across[i * n + k], table + k * n, far_ends(self.right, k))
        for k in range(right.start, right.stop):
            for i in range(count):
                table[k * n + first + i] = through[i * n + k]
        return 0

    cdef int join(self, Span left, Span right, double goal) except -1:
        cdef Py_ssize_t i, k, task, n = self.n
        cdef Py_ssize_t tasks = strips_in(left.border - left.start) + strips_in(
            left.stop - left.border
        )
        self.left, self.right = left, right
        if sums_in(Span(left.start, right.start, right.stop)) >= SHARED:
            self.team.map(self, tasks, goal)
        else:
            with nogil:
                for task in range(tasks):
                    self.run(task, 0)
        with nogil:
            for i in range(left.start, left.stop):
                self.team.check(0)
                for k in range(right.start, right.stop):
                    self.table[i * n + k] = self.table[k * n + i]
        return 0


cdef inline double sums_in(Span node) noexcept nogil:
    """About how many its two products take, at most."""
    cdef double left = node.border - node.start, right = node.stop - node.border
    return left * right * (left + right) / 2


def shortest_paths(double[:, ::1] table, const int32_t[:, ::1] children, drawing, call):
    cdef const int32_t[:, ::1] view = drawing.spans
    cdef const Span* spans = <const Span*>&view[0, 0]
    cdef Py_ssize_t row, n = table.shape[0]
    cdef double done = 0, total = 0
    cdef Span node, left, right
    for row in range(n - 1):
        total += sums_in(spans[row])
    cdef Arena arena = Arena()
    cdef Joining job = Joining()
    job.team, job.table, job.n = Team(call, 0.3 * total), &table[0, 0], n
    job.scratch = <double*>arena.take(job.team.size * 2 * STRIP * n, sizeof(double))
    for row in range(n - 1):
        node = spans[row]
        left = Span(node.start, node.start, node.border)
        right = Span(node.border, node.border, node.stop)
        if children[row, 0] >= n:
            left = spans[children[row, 0] - n]
        if children[row, 1] >= n:
            right = spans[children[row, 1] - n]
        done += sums_in(node)
        job.join(left, right, done / total)
