"""A stable sort by weight: a radix sort on the leading bits, finished by insertion."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job

cdef enum:
    BUCKETS = 1024  # the places being written to stay in the first-level cache
    SPARSENESS = 64  # buckets for each item, since weights crowd in a part of their range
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


cdef inline void insertion_sort(Keyed* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef Keyed item
    for i in range(1, count):
        item, j = items[i], i
        while j and items[j - 1].weight > item.weight:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item


cdef void sort_alone(Keyed* items, Keyed* spare, Py_ssize_t count) noexcept nogil:
    """Sorts by two digits that lead the keys' range, which seldom leaves a long run of one bucket.

    Each depth uses up at least 8 of the keys' 64 bits.
    """
    cdef unsigned low_ends[BUCKETS]
    cdef unsigned high_ends[BUCKETS]
    cdef Py_ssize_t i, bucket, start = 0
    cdef int bits = 4
    if count <= SHORT:
        insertion_sort(items, count)
        return
    cdef uint64_t low = key_of(items[0].weight), high = low
    for i in range(count):
        low, high = min(low, key_of(items[i].weight)), max(high, key_of(items[i].weight))
    if low == high:
        return
    while 1 << bits < BUCKETS and 1 << 2 * bits < SPARSENESS * count:
        bits += 1
    cdef Py_ssize_t mask = (1 << bits) - 1
    cdef Scale scale = scale_for(low, high, 1 << 2 * bits)
    memset(low_ends, 0, sizeof(unsigned) << bits)
    memset(high_ends, 0, sizeof(unsigned) << bits)
    for i in range(count):
        bucket = bucket_of(scale, items[i].weight)
        low_ends[bucket & mask] += 1
        high_ends[bucket >> bits] += 1
    for i in range(mask):
        low_ends[i + 1] += low_ends[i]
        high_ends[i + 1] += high_ends[i]
    for i in range(count - 1, -1, -1):
        bucket = bucket_of(scale, items[i].weight) & mask
        low_ends[bucket] -= 1
        spare[low_ends[bucket]] = items[i]
    for i in range(count - 1, -1, -1):
        bucket = bucket_of(scale, spare[i].weight) >> bits
        high_ends[bucket] -= 1
        items[high_ends[bucket]] = spare[i]
    # Every run of more than 2 SHORT items has two that are looked at here.
    while start + SHORT < count:
        bucket, i = bucket_of(scale, items[start].weight), start + SHORT
        if bucket_of(scale, items[i].weight) == bucket:
            while start and bucket_of(scale, items[start - 1].weight) == bucket:
                start -= 1
            while i < count and bucket_of(scale, items[i].weight) == bucket:
                i += 1
            sort_alone(items + start, spare, i - start)
        start = i
    insertion_sort(items, count)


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
