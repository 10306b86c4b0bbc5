"""Lists of links, and their stable sort by weight."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job

LINK = np.dtype([("weight", "f8"), ("early", "f8"), ("tail", "i4"), ("head", "i4")])

cdef enum:
    BUCKETS = 1024
    SHORT = 24
    CHUNK = 1 << 16
    LONG = 1 << 18  # links; an arena's huge pages are then worth taking the GIL for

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


cdef inline Py_ssize_t bucket_of(Scale scale, const Link* link) noexcept nogil:
    return (key_of(link.weight) - scale.low) >> scale.shift


cdef inline void insertion_sort(const Link* source, Link* target, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef Link link
    for i in range(count):
        link, j = source[i], i
        while j and target[j - 1].weight > link.weight:
            target[j] = target[j - 1]
            j -= 1
        target[j] = link


cdef void sort_links(Link* links, Link* spare, Py_ssize_t count) noexcept nogil:
    """Buckets by the leading bits of the keys' range, so each depth uses up at least 4 of 64."""
    cdef unsigned ends[BUCKETS + 1]
    cdef Py_ssize_t i, bucket, start = 0, buckets = min(2 * count, BUCKETS)
    if count <= SHORT:
        insertion_sort(links, links, count)
        return
    cdef double low = links[0].weight, high = low
    for i in range(count):
        low, high = min(low, links[i].weight), max(high, links[i].weight)
    if low == high:
        return
    cdef Scale scale = scale_for(key_of(low), key_of(high), buckets)
    memset(ends, 0, (buckets + 1) * sizeof(unsigned))
    for i in range(count):
        ends[bucket_of(scale, links + i) + 1] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for i in range(count):
        bucket = bucket_of(scale, links + i)
        spare[ends[bucket]] = links[i]
        ends[bucket] += 1
    for bucket in range(buckets):
        if ends[bucket] - start > SHORT:
            sort_links(spare + start, links + start, ends[bucket] - start)
        start = ends[bucket]
    insertion_sort(spare, links, count)


ctypedef enum Phase:
    COUNT
    SCATTER
    FINISH


@cython.final
cdef class Sorting(Job):
    """The first pass of the sort, by chunks. Its range is a sample's; outliers go to the ends."""

    cdef Phase phase
    cdef Link* links
    cdef Link* spare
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
            sort_links(self.spare + start, self.links + start, offsets[task] - start)
            memcpy(self.links + start, self.spare + start, (offsets[task] - start) * sizeof(Link))
            return 0
        cdef Link link
        cdef Scale scale = self.scale
        offsets = self.offsets + task * BUCKETS
        for i in range(task * CHUNK, min((task + 1) * CHUNK, self.count)):
            link.weight = min(max(self.links[i].weight, self.low), self.high)
            bucket = bucket_of(scale, &link)
            if self.phase == SCATTER:
                self.spare[offsets[bucket]] = self.links[i]
            offsets[bucket] += 1
        return 0


cdef int sort_together(Link* links, Link* spare, Py_ssize_t count, Team team) except -1:
    cdef Arena arena = Arena()
    cdef Sorting job = Sorting()
    cdef Py_ssize_t i, bucket, size, start = 0
    cdef double weight
    job.links, job.spare, job.count, job.chunks = links, spare, count, (count + CHUNK - 1) // CHUNK
    job.offsets = <Py_ssize_t*>arena.zeros(job.chunks * BUCKETS, sizeof(Py_ssize_t))
    job.low, job.high = 1e300, -1e300
    for i in range(BUCKETS):
        weight = links[i * (count // BUCKETS)].weight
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


@cython.final
@cython.no_gc_clear
cdef class Links:
    def __dealloc__(self):
        if self.arena is None:
            free(self.items)

    def __len__(self):
        return self.count

    def __reduce__(self):
        return from_array, (self.to_array(),)

    def __sizeof__(self):
        return self.capacity * sizeof(Link)

    def to_array(self):
        """A copy, with the fields of `LINK`."""
        array = np.empty(self.count, LINK)
        cdef unsigned char[::1] target = array.view(np.uint8)
        if self.count:
            memcpy(&target[0], self.items, self.count * sizeof(Link))
        return array

    cdef int reserve(self, Py_ssize_t extra) except -1 nogil:
        return self.resize(self.count + extra) if self.count + extra > self.capacity else 0

    cdef int trim(self) except -1 nogil:
        """Gives back its spare room, if that is much."""
        return self.resize(self.count + 1) if 4 * self.capacity > 5 * self.count + 256 else 0

    cdef int resize(self, Py_ssize_t capacity) except -1 nogil:
        cdef void* items
        if capacity < LONG and self.arena is None:
            items = realloc(self.items, capacity * sizeof(Link))
            if items:
                self.items, self.capacity = <Link*>items, capacity
                return 0
        with gil:
            return self.move(capacity)

    cdef int move(self, Py_ssize_t capacity) except -1:
        cdef Arena arena = Arena()
        cdef Link* items = <Link*>arena.take(capacity, sizeof(Link))
        if self.count:
            memcpy(items, self.items, self.count * sizeof(Link))
        if self.arena is None:
            free(self.items)
        self.arena, self.items, self.capacity = arena, items, capacity
        return 0

    cdef int sort(self, Team team) except -1:
        cdef Arena arena = Arena()
        cdef Link* spare = <Link*>arena.take(self.count, sizeof(Link))
        if self.count > CHUNK:
            return sort_together(self.items, spare, self.count, team)
        with nogil:
            sort_links(self.items, spare, self.count)
        return 0


cdef int extend(Links links, const void* items, Py_ssize_t count) except -1:
    cdef Py_ssize_t size
    links.reserve(count)
    while count:
        size = min(count, LONG)
        memcpy(links.items + links.count, items, size * sizeof(Link))
        links.count, items, count = links.count + size, <const Link*>items + size, count - size
        PyErr_CheckSignals()
    return 0


def from_array(array):
    cdef const unsigned char[::1] source = array.view(np.uint8)
    cdef Links links = Links()
    if source.shape[0]:
        extend(links, &source[0], len(array))
    return links


def joined(parts):
    """A new list of all the links of these lists, in order."""
    cdef Links part, links = Links()
    links.reserve(sum([len(part) for part in parts]))
    for part in parts:
        extend(links, part.items, part.count)
    return links


def grouped(parts, Py_ssize_t size):
    """The same, but roughly by tail, so that a pass over the links finds their ends in cache."""
    if size < CHUNK:
        return joined(parts)
    cdef Py_ssize_t ends[BUCKETS + 1]
    cdef Py_ssize_t k, bucket
    cdef int shift = scale_for(0, size, BUCKETS).shift
    cdef Links part, links = Links()
    memset(ends, 0, sizeof(ends))
    for part in parts:
        for k in range(part.count):
            ends[(part.items[k].tail >> shift) + 1] += 1
    for bucket in range(BUCKETS):
        ends[bucket + 1] += ends[bucket]
    links.reserve(ends[BUCKETS])
    links.count = ends[BUCKETS]
    for part in parts:
        with nogil:
            for k in range(part.count):
                heed_ctrl_c(k)
                bucket = part.items[k].tail >> shift
                links.items[ends[bucket]] = part.items[k]
                ends[bucket] += 1
    return links
