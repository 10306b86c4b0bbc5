"""Johnson's procedure on wide rows in linear memory, with searches made in batches.

One search reads every code, and would be bound by memory. So a class that needs a search, because
it is new or its partner is gone, leaves the queue and waits in a batch. Meanwhile the head of the
queue is the cheapest pair in the charge of all other classes. If no waiting class can undercut it,
its two classes are each other's nearest. By Ward's rule and by average linkage a union is never
nearer than its nearer part, so that pair would be merged in its turn, and is merged at once. By
centroid and median it must be the cheapest of all, so the batch is searched first.
"""

from libc.stdint cimport int32_t

from _fuzzyext.index.distinct cimport find_twins
from _fuzzyext.linkage.batch cimport Batch, Scan
from _fuzzyext.linkage.coded_centres cimport Centre, CodedCentres
from _fuzzyext.linkage.johnson cimport Classes
from _fuzzyext.linkage.queue cimport Candidate, drop_head, heapify, push
from _fuzzyext.linkage.updates cimport AVERAGE, WARD, Rule, lightness_of, union_of
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.coded_kernels cimport BATCH, SHELF
from _fuzzyext.simd.linkage_kernels cimport Nearest

cdef enum:
    SPARSENESS = 16  # the gaps are closed when about one slot in this many is empty
    STRIPES = 64  # into which the shelves are split among threads
    PART = 50000  # the fewest words times seekers that are worth handing to another thread

cdef double NANOSECONDS_PER_TERM = 0.004  # of a pair and a feature, on the fastest processors


cdef class Placing(Job):
    """A task is a shelf of the first classes."""

    cdef Coded classes

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t slot
        cdef Centre centre
        for slot in range(task * SHELF, min((task + 1) * SHELF, self.classes.centres.used)):
            centre = self.classes.centres.centres[slot]
            self.classes.place(slot, centre, self.classes.room(worker))
        return 0


cdef class Survey(Job):
    """A task is a batch of the first classes: the latest first, since they have most to search."""

    cdef Coded classes
    cdef list batches  # for each worker

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t stop = self.classes.centres.used - task * BATCH
        with gil:
            self.search(self.batches[worker], max(stop - BATCH, 0), stop, worker)
        return 0

    cdef void search(self, Batch batch, Py_ssize_t first, Py_ssize_t stop, int worker) noexcept:
        cdef Scan whole
        cdef Scan* scans = &whole
        cdef double* room = self.classes.room(worker)
        cdef Py_ssize_t slot
        with nogil:
            batch.clear()
            for slot in range(first, stop):
                batch.add(batch.centres.centres[slot].node)
            batch.scan(0, batch.shelves, &whole, room)
            for slot in range(first, stop):
                self.classes.queue[slot] = batch.candidate(slot - first, &scans, 1, room)


cdef class Coded(Classes):
    cdef Rule rule
    cdef CodedCentres centres
    cdef Batch waiting
    cdef Py_ssize_t queued  # candidates
    cdef double* rooms  # for reading rows, by worker or by stripe
    cdef Scan* scans  # by the first stripe of each part of the current search
    cdef Py_ssize_t[STRIPES] part_ends  # likewise

    cdef inline double* room(self, Py_ssize_t number) noexcept nogil:
        return self.rooms + number * self.centres.source.room

    cdef inline void place(self, Py_ssize_t slot, Centre centre, double* room) noexcept nogil:
        self.centres.place(slot, centre, lightness_of(self.rule, self.size[centre.node]), room)

    cdef int merge_twins(self) except -1:
        """Equal rows go first, or a search that ends at them would have to measure them all."""
        cdef int* twin = <int*>self.arena.take(self.n, sizeof(int))
        cdef Centre* centre
        cdef Py_ssize_t leaf
        find_twins(self.centres.source, None, 0, self.n, twin, self.team)
        for leaf in range(self.n):
            if twin[leaf] == leaf:
                self.centres.slot_of[leaf] = self.centres.used
                centre = self.centres.centres + self.centres.used
                centre[0] = Centre(self.centres.zeros, 0, 0, leaf, leaf)
                self.centres.used += 1
            else:
                centre = self.centres.centres + self.centres.slot_of[twin[leaf]]
                centre.node = self.record(Candidate(0, centre.node, leaf), self.merged)
                self.merged += 1
        return 0

    cdef int survey(self, double goal) except -1:
        cdef Placing placing = Placing()
        cdef Survey survey = Survey()
        placing.classes = survey.classes = self
        survey.batches = [Batch(self.centres) for _ in range(self.team.size)]
        self.team.map(placing, (self.living() + SHELF - 1) // SHELF)
        return self.team.map(survey, (self.living() + BATCH - 1) // BATCH, goal)

    cdef int lead(self) except -1 nogil:
        cdef Candidate head
        self.queued = self.living()
        heapify(self.queue, self.queued)
        while self.merged < self.n - 1:
            self.team.check(0)
            head = self.queue[0]
            if not self.queued or self.waiting.count == BATCH:
                self.search_all()
            elif head.partner < 0 or not self.size[head.node]:
                drop_head(self.queue, &self.queued)
            elif not self.size[head.partner]:
                drop_head(self.queue, &self.queued)
                self.waiting.add(head.node)
            elif self.waiting.count and not self.is_safe(head):
                self.search_all()
            else:
                drop_head(self.queue, &self.queued)
                self.merge(head, NULL)
        return 0

    cdef bint is_safe(self, Candidate pair) noexcept nogil:
        """Whether the pair can be merged ahead of whatever the waiting classes may find."""
        return self.rule in (AVERAGE, WARD) and not self.waiting.may_undercut(pair)

    cdef int join(self, Candidate pair, int32_t node, Nearest* nearest) except -1 nogil:
        """The new class waits for its search."""
        cdef int32_t large = pair.node, small = pair.partner
        if self.size[large] < self.size[small]:
            large, small = small, large
        cdef double share = union_of(self.rule, pair.cost, self.size[large], self.size[small]).share
        cdef Centre centre = self.centres.unite(
            large, small, share, self.rule == AVERAGE, self.rooms
        )
        centre.node = node
        self.place(self.centres.used, centre, self.rooms)
        self.centres.used += 1
        self.waiting.add(node)
        return 0

    cdef Nearest part(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t shelves = self.waiting.shelves
        if start < stop:
            self.part_ends[start] = stop
            self.waiting.scan(
                start * shelves // STRIPES, stop * shelves // STRIPES, self.scans + start,
                self.room(start),
            )
        return Nearest(0, -1)

    cdef int search_all(self) except -1 nogil:
        """Puts the waiting classes back in the queue, each with its candidate."""
        cdef Scan* parts[STRIPES]
        cdef Nearest unused
        cdef Py_ssize_t s, stripe = 0, count = 0, living = self.living()
        cdef Py_ssize_t work = self.waiting.shelves * SHELF * self.centres.shelves.words
        # Each part starts without a limit, which takes time, so a thread gets only a few.
        self.share(STRIPES, min(work * self.waiting.count // PART, 3 * self.runners), &unused)
        while stripe < STRIPES:
            parts[count] = self.scans + stripe
            stripe = self.part_ends[stripe]
            count += 1
        for s in range(self.waiting.count):
            push(self.queue, &self.queued, self.waiting.candidate(s, parts, count, self.rooms))
        self.waiting.clear()
        if self.centres.used - living > living // SPARSENESS:
            self.centres.close_gaps()
        return 0


def by_codes(rows, const double[::1] anchor, Rule rule, weights, call):
    """The linkage matrix with costs for heights. Under Ward and average its rows are unsorted."""
    cdef Coded classes = Coded()
    cdef Py_ssize_t n = len(rows), features = anchor.shape[0]
    classes.open(n, weights, Team(call, (1 + NANOSECONDS_PER_TERM * features) * n * n))
    classes.rule = rule
    classes.centres = CodedCentres(rows, anchor, n // SPARSENESS + BATCH)
    classes.waiting = Batch(classes.centres)
    classes.scans = <Scan*>classes.arena.take(STRIPES, sizeof(Scan))
    classes.rooms = <double*>classes.arena.take(
        max(classes.team.size, STRIPES) * classes.centres.source.room, sizeof(double)
    )
    classes.merge_twins()
    classes.merge_in_order(True)
    return classes.matrix
