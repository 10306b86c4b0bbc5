"""Every pair of leaves once, in parallel, so that no two workers hold the same leaf at once.

Blocks of leaves play a round robin. With an odd number of blocks, round r pairs block r + t with
block r - t, which over all rounds pairs every two. Before that, each block meets itself.
"""

cdef enum:
    TASKS_PER_WORKER = 8  # in a round, so that the wait at its end is a small part of it
    LEAST_BLOCK = 8  # leaves, for more than one task each: every round starts its threads anew
    BLOCK_BYTES = 1 << 22  # a block is read once for each leaf of the other, from the last cache


cdef class Rounds(Job):
    cdef int meet(self, int leaf, int other, int worker) except -1 nogil:
        """A leaf meets itself before it meets any other."""
        raise NotImplementedError

    cdef int play(self, Index index, double goal) except -1:
        cdef double start = index.team.done
        cdef Py_ssize_t cached = index.tree.count * index.metric.features // BLOCK_BYTES
        cdef Py_ssize_t turn, each = index.tree.leaf_count // (2 * LEAST_BLOCK * index.team.size)
        cdef Py_ssize_t tasks = min(max(each, 1), TASKS_PER_WORKER) * index.team.size
        self.index, self.blocks = index, min(max(2 * tasks, cached), index.tree.leaf_count - 1) | 1
        self.turn = -1
        index.team.map(self, self.blocks, start + (goal - start) / (self.blocks + 1))
        for turn in range(self.blocks):
            self.turn = turn
            index.team.map(
                self, self.blocks // 2, start + (goal - start) * (turn + 2) / (self.blocks + 1)
            )
        return 0

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        if self.turn < 0:
            return self.meet_blocks(task, task, worker)
        return self.meet_blocks(
            (self.turn + task + 1) % self.blocks,
            (self.turn + self.blocks - task - 1) % self.blocks, worker,
        )

    cdef int meet_blocks(self, Py_ssize_t a, Py_ssize_t b, int worker) except -1 nogil:
        cdef const int* leaves = self.index.tree.leaves
        cdef Py_ssize_t i, j, count = self.index.tree.leaf_count
        cdef Py_ssize_t first = b * count // self.blocks, stop = (b + 1) * count // self.blocks
        for i in range(a * count // self.blocks, (a + 1) * count // self.blocks):
            for j in reversed(range(first, i + 1 if a == b else stop)):
                self.index.team.check(worker)
                self.meet(leaves[i], leaves[j], worker)
        return 0
