"""A stable sort by weight: a radix sort on the leading bits, finished by insertion."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    BUCKETS = 1024  # the places being written to stay in the first-level cache
    SHORT = 24  # items; up to here insertion is quicker than buckets
    CHUNK = 1 << 15  # items in a task: many more than buckets, whose counts one thread adds up

# Keys from `low` on, cut into buckets of 2**shift keys.
ctypedef struct Scale:
    uint64_t low
    int shift


cdef inline uint64_t key_of(double weight) noexcept nogil:
    """An integer that orders as the weight does."""
    cdef uint64_t bits
    weight += 0.0
    memcpy(&bits, &weight, sizeof(double))
    return bits ^ (-(bits >> 63) | <uint64_t>1 << 63)


cdef inline Scale scale_for(uint64_t low, uint64_t high, Py_ssize_t buckets) noexcept nogil:
    cdef int shift = 0, step = 32
    while step:
        if (high - low) >> (shift + step - 1) >= <uint64_t>buckets:
            shift += step
        step //= 2
    return Scale(low, shift)


cdef inline Py_ssize_t bucket_of(Scale scale, double weight) noexcept nogil:
    return (key_of(weight) - scale.low) >> scale.shift


cdef inline void insertion_sort(
    const Keyed* source, Keyed* target, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef Keyed item
    for i in range(count):
        item, j = source[i], i
        while j and target[j - 1].weight > item.weight:
            target[j] = target[j - 1]
            j -= 1
        target[j] = item


cdef void sort_alone(Keyed* items, Keyed* spare, Py_ssize_t count) noexcept nogil:
    """Buckets by the leading bits of the keys' range, so each depth uses up at least 4 of 64."""
    cdef unsigned ends[BUCKETS + 1]
    cdef Py_ssize_t i, bucket, start = 0, buckets = min(2 * count, BUCKETS)
    if count <= SHORT:
        insertion_sort(items, items, count)
        return
    cdef double low = items[0].weight, high = low
    for i in range(count):
        low, high = min(low, items[i].weight), max(high, items[i].weight)
    if low == high:
        return
    cdef Scale scale = scale_for(key_of(low), key_of(high), buckets)
    memset(ends, 0, (buckets + 1) * sizeof(unsigned))
    for i in range(count):
        ends[bucket_of(scale, items[i].weight) + 1] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for i in range(count):
        bucket = bucket_of(scale, items[i].weight)
        spare[ends[bucket]] = items[i]
        ends[bucket] += 1
    for bucket in range(buckets):
        if ends[bucket] - start > SHORT:
            sort_alone(spare + start, items + start, ends[bucket] - start)
        start = ends[bucket]
    insertion_sort(spare, items, count)


ctypedef enum Phase:
    COUNT
    SCATTER
    FINISH


@cython.final
cdef class Sorting(Job):
    """The first pass of the sort, by chunks. Its range is a sample's; outliers go to the ends."""

    cdef Phase phase
    cdef Keyed* items
    cdef Keyed* spare
    cdef Py_ssize_t count, chunks
    cdef Py_ssize_t* offsets  # by chunk, then by bucket
    cdef double low, high
    cdef Scale scale

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i, start, bucket
        cdef Py_ssize_t* offsets
        if self.phase == FINISH:
            offsets = self.offsets + (self.chunks - 1) * BUCKETS
            start = offsets[task - 1] if task else 0
            sort_alone(self.spare + start, self.items + start, offsets[task] - start)
            memcpy(self.items + start, self.spare + start, (offsets[task] - start) * sizeof(Keyed))
            return 0
        cdef Scale scale = self.scale
        offsets = self.offsets + task * BUCKETS
        for i in range(task * CHUNK, min((task + 1) * CHUNK, self.count)):
            bucket = bucket_of(scale, min(max(self.items[i].weight, self.low), self.high))
            if self.phase == SCATTER:
                self.spare[offsets[bucket]] = self.items[i]
            offsets[bucket] += 1
        return 0


cdef int sort_together(Keyed* items, Py_ssize_t count, Team team) except -1:
    cdef Arena arena = Arena()
    cdef Sorting job = Sorting()
    cdef Py_ssize_t i, bucket, size, start = 0
    cdef double weight
    cdef Keyed* spare = <Keyed*>arena.take(count, sizeof(Keyed))
    if count <= CHUNK:
        with nogil:
            sort_alone(items, spare, count)
        return 0
    job.items, job.spare, job.count, job.chunks = items, spare, count, (count + CHUNK - 1) // CHUNK
    job.offsets = <Py_ssize_t*>arena.zeros(job.chunks * BUCKETS, sizeof(Py_ssize_t))
    job.low, job.high = 1e300, -1e300
    for i in range(BUCKETS):
        weight = items[i * (count // BUCKETS)].weight
        if 0 < abs(weight) < 1e300:  # zeros and infinities would stretch the range
            job.low, job.high = min(job.low, weight), max(job.high, weight)
    job.scale = scale_for(key_of(min(job.low, job.high)), key_of(job.high), BUCKETS)
    job.phase = COUNT
    team.map(job, job.chunks)
    for bucket in range(BUCKETS):
        for i in range(job.chunks):
            size, job.offsets[i * BUCKETS + bucket] = job.offsets[i * BUCKETS + bucket], start
            start += size
    job.phase = SCATTER
    team.map(job, job.chunks)
    job.phase = FINISH
    return team.map(job, BUCKETS)
