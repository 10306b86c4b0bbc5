"""Equal rows, found by hashing. The searches then see each point once."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from _fuzzyext.rows.hashing cimport hash_of_value, mixed
from _fuzzyext.rows.source cimport read_row
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job
from _fuzzyext.simd.vector cimport prefetch

cdef enum:
    VALUES_PER_TASK = 1 << 16  # some tens of microseconds, which outweighs handing it out
    AHEAD = 16  # rows whose slots are on their way from memory: about what a core can await
    SLOTS_PER_ROW = 4  # so that most searches end at their first slot


@cython.final
cdef class Hashing(Job):
    cdef Source source
    cdef Packed packed
    cdef double* rooms  # for two rows, by worker
    cdef uint32_t* hashes
    cdef Py_ssize_t start, count, group

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(task * self.group, min((task + 1) * self.group, self.count)):
            self.hashes[i] = mixed(self.hash(self.start + i, worker)) >> 32
        return 0

    cdef inline uint64_t hash(self, Py_ssize_t i, int worker) noexcept nogil:
        if self.packed is not None:
            return self.packed.hash(i)
        cdef double* room = self.rooms + 2 * worker * self.source.room
        cdef const double* row = read_row(&self.source, i, room)
        cdef uint64_t total = 0
        cdef Py_ssize_t k
        for k in range(self.source.features):
            total += hash_of_value(k, row[k])
        return total

    cdef inline bint equal(self, Py_ssize_t i, Py_ssize_t j, int worker) noexcept nogil:
        if self.packed is not None:
            return self.packed.equal(i, j)
        cdef double* room = self.rooms + 2 * worker * self.source.room
        cdef const double* a = read_row(&self.source, i, room)
        cdef const double* b = read_row(&self.source, j, room + self.source.room)
        cdef Py_ssize_t k
        for k in range(self.source.features):
            if a[k] != b[k]:
                return False
        return True


cdef int find_twins(
    Source source, Packed packed, int start, int stop, int* twin, Team team
) except -1:
    cdef Arena arena = Arena()
    cdef Hashing job = Hashing()
    cdef Py_ssize_t i, other, count = stop - start
    job.source, job.packed, job.start, job.count = source, packed, start, count
    job.rooms = <double*>arena.take(2 * team.size * source.room, sizeof(double))
    job.hashes = <uint32_t*>arena.zeros(count + AHEAD, sizeof(uint32_t))
    job.group = 1 + VALUES_PER_TASK // (
        source.features if packed is None else 1 + packed.entries // packed.count
    )
    team.map(job, (count + job.group - 1) // job.group)

    # A slot holds a row's number plus 1 in its low bits, and some bits of its hash above them.
    cdef uint32_t row_bits = 1
    while row_bits < count:
        row_bits = 2 * row_bits + 1
    cdef uint64_t slot, size = SLOTS_PER_ROW * count
    cdef uint32_t* table = <uint32_t*>arena.zeros(size, sizeof(uint32_t))
    cdef uint32_t tag
    with nogil:
        for i in range(count):
            heed_ctrl_c(i)
            prefetch(table + (job.hashes[i + AHEAD] * size >> 32))
            slot, tag = job.hashes[i] * size >> 32, job.hashes[i] * (row_bits + 1)
            while table[slot]:
                other = <Py_ssize_t>(table[slot] & row_bits) - 1
                if table[slot] & ~row_bits == tag:
                    if job.equal(start + i, start + other, 0):
                        break
                slot = slot + 1 if slot + 1 < size else 0
            else:
                table[slot], other = tag | <uint32_t>(i + 1), i
            twin[start + i] = <int>(start + other)
    return 0
