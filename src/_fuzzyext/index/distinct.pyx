"""Equal rows, found by hashing. The searches then see each point once.

Rows are dealt into shards by their hashes, so that each thread can fill tables of its own.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from _fuzzyext.rows.hashing cimport hash_of_value, mixed
from _fuzzyext.rows.source cimport read_row
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    SHARD = 1 << 13  # rows, on average: their table stays in cache
    MOST_SHARDS = 1 << 10  # as many places as the cache can keep open for writing
    SLOTS_PER_ROW = 2  # so that most searches end at their first slot
    CHUNKS_PER_THREAD = 4  # enough to even out the threads' shares
    CHECK_EVERY = 1 << 10  # rows, for Ctrl-C: they may be very long

ctypedef enum Phase:
    HASH
    DEAL
    MATCH

ctypedef struct Hashed:
    uint32_t hash
    int row


@cython.final
cdef class Hashing(Job):
    cdef Phase phase
    cdef Source source
    cdef Packed packed
    cdef Team team
    cdef double* rooms  # for two rows, by worker
    cdef Py_ssize_t start, count, chunks, shards
    cdef int* twin  # by row; it holds the hashes until they are dealt
    cdef int* offsets  # by chunk, then by shard
    cdef Hashed* dealt  # by shard, then in order of rows
    cdef int* tables  # by shard: places in `dealt`, or -1

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        if self.phase == MATCH:
            return self.match(task, worker)
        cdef int* offsets = self.offsets + task * self.shards
        cdef Py_ssize_t i, shard, first = self.start + task * self.count // self.chunks
        for i in range(first, self.start + (task + 1) * self.count // self.chunks):
            if self.phase == HASH:
                if i % CHECK_EVERY == 0:
                    self.team.check(worker)
                self.twin[i] = <int>(mixed(self.hash(i, worker)) >> 32)
            shard = <uint32_t>self.twin[i] * self.shards >> 32
            if self.phase == DEAL:
                self.dealt[offsets[shard]], self.twin[i] = Hashed(self.twin[i], <int>i), <int>i
            offsets[shard] += 1
        return 0

    cdef int match(self, Py_ssize_t shard, int worker) except -1 nogil:
        cdef const int* ends = self.offsets + (self.chunks - 1) * self.shards
        cdef Py_ssize_t k, slot, first = ends[shard - 1] if shard else 0
        cdef Py_ssize_t slots = SLOTS_PER_ROW * (ends[shard] - first)
        cdef int* table = <int*>memset(self.tables + SLOTS_PER_ROW * first, -1, slots * sizeof(int))
        cdef Hashed own, other
        for k in range(first, ends[shard]):
            own = self.dealt[k]
            slot = <uint32_t>(own.hash * self.shards) * <uint64_t>slots >> 32
            while table[slot] >= 0:
                other = self.dealt[table[slot]]
                if other.hash == own.hash and self.equal(own.row, other.row, worker):
                    self.twin[own.row] = other.row
                    break
                slot = slot + 1 if slot + 1 < slots else 0
            else:
                table[slot] = <int>k
            if k % CHECK_EVERY == 0:
                self.team.check(worker)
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
    cdef Py_ssize_t shard, chunk, count = stop - start
    cdef int rows, total = 0
    cdef int* offset
    job.source, job.packed, job.team, job.twin = source, packed, team, twin
    job.start, job.count, job.shards = start, count, min(1 + count // SHARD, MOST_SHARDS)
    job.chunks = CHUNKS_PER_THREAD * team.size if team.size > 1 else 1
    job.rooms = <double*>arena.take(2 * team.size * source.room, sizeof(double))
    job.offsets = <int*>arena.zeros(job.chunks * job.shards, sizeof(int))
    job.dealt = <Hashed*>arena.take(count, sizeof(Hashed))
    job.tables = <int*>arena.take(SLOTS_PER_ROW * count, sizeof(int))
    job.phase = HASH
    team.map(job, job.chunks)
    for shard in range(job.shards):
        for chunk in range(job.chunks):
            offset = job.offsets + chunk * job.shards + shard
            rows, offset[0] = offset[0], total
            total += rows
    job.phase = DEAL
    team.map(job, job.chunks)
    job.phase = MATCH
    return team.map(job, job.shards)
