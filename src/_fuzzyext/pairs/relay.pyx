"""A serial procedure whose searches are too short to start threads for, so helpers stay awake.

The leader takes every part that no helper has claimed, so it never waits for a sleeping one. Parts
change hands by compare-and-swap, which also orders all that was written before.
"""

from time import sleep

from _fuzzyext.runtime.threads cimport atomic_add, atomic_read, atomic_replace
from _fuzzyext.runtime.waiting cimport give_way

cdef enum:
    PATIENCE = 1000  # idle turns, some tenths of a millisecond: the leader is at serial work


cdef inline bint count_down(int64_t* counter, int64_t* value) noexcept nogil:
    value[0] = atomic_read(counter) - 1
    return value[0] >= 0 and atomic_replace(counter, value[0] + 1, value[0])


cdef class Relay(Job):
    cdef int perform(self, bint helped) except -1:
        """Runs `lead` on the caller's thread. A helper without a core would only wait."""
        self.runners = min(self.team.size, MOST_RUNNERS) if helped else 1
        if self.runners > 1:
            self.runners = min(self.runners, <int>self.team.call.cores)
        self.team.map(self, self.runners)
        self.runners = 1
        return 0

    cdef int lead(self) except -1 nogil:
        raise NotImplementedError

    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """The first cheapest in a range of the current search."""
        return Nearest(0, -1)

    cdef int share(self, Py_ssize_t length, Py_ssize_t parts, Nearest* best) except -1 nogil:
        """Searches in up to so many parts. The split cannot change the result."""
        cdef Py_ssize_t part
        cdef int idle = 0
        if self.runners <= 1 or parts <= 1:
            best[0] = self.part(0, length)
            return 0
        self.length, self.parts = length, min(parts, PARTS_PER_RUNNER * self.runners, MOST_PARTS)
        atomic_add(&self.unfinished, self.parts)
        atomic_replace(&self.unclaimed, 0, self.parts)
        while atomic_read(&self.unfinished) or not atomic_replace(&self.unfinished, 0, 0):
            if not self.take_part():
                self.wait(0, &idle)
        best[0] = self.found[0]
        for part in range(1, self.parts):
            if self.found[part].cost < best.cost:
                best[0] = self.found[part]
        return 0

    cdef bint take_part(self) noexcept nogil:
        cdef int64_t part
        if not count_down(&self.unclaimed, &part):
            return False
        self.found[part] = self.part(
            part * self.length // self.parts, (part + 1) * self.length // self.parts
        )
        while not count_down(&self.unfinished, &part):  # it fails only if another succeeded
            pass
        return True

    cdef int wait(self, int worker, int* idle) except -1 nogil:
        self.team.check(worker)
        idle[0] += 1
        give_way(idle[0])
        if idle[0] > PATIENCE:
            with gil:
                sleep(1e-4)
        return 0

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef int idle = 0
        while not atomic_read(&self.over):
            if worker == 0:
                self.lead()
                atomic_add(&self.over, 1)
            elif self.take_part():
                idle = 0
            else:
                self.wait(worker, &idle)
        return 0
