"""A batch of classes that look for their cheapest older partners, in one pass over the codes."""

cimport cython
from libc.math cimport INFINITY

from _fuzzyext.linkage.coded_centres cimport Centre
from _fuzzyext.rows.source cimport read_row
from _fuzzyext.simd.coded_kernels cimport SHELF, Hit, Shelves
from _fuzzyext.simd.dispatch cimport kernels


cdef inline void keep_cheaper(Nearest* best, Nearest other) noexcept nogil:
    """Ties go to the latest slot, so that equidistant classes do not all choose one partner."""
    if other.cost < best.cost or (other.cost == best.cost and other.index > best.index):
        best[0] = other


@cython.final
cdef class Batch:
    def __init__(self, CodedCentres centres):
        self.arena, self.centres = Arena(), centres
        self.codes = <int32_t*>self.arena.take(BATCH * centres.shelves.words, sizeof(int32_t))
        self.rooms = <double*>self.arena.take(BATCH * centres.source.room, sizeof(double))

    cdef void clear(self) noexcept nogil:
        self.count = self.shelves = 0

    cdef void add(self, int32_t node) noexcept nogil:
        cdef const Shelves* shelves = &self.centres.shelves
        cdef Py_ssize_t s = self.count, slot = self.centres.slot_of[node]
        cdef int32_t* code = self.codes + s * shelves.words
        self.centres.copy_code(slot, code)
        self.seekers[s] = Seeker(
            code, shelves.unit[slot], shelves.base[slot], shelves.lightness[slot], INFINITY, slot
        )
        self.nodes[s] = node
        self.rows[s] = read_row(
            &self.centres.source, self.centres.centres[slot].row,
            self.rooms + s * self.centres.source.room,
        )
        self.shelves = max(self.shelves, (slot + SHELF - 1) // SHELF)
        self.count += 1

    cdef void scan(self, Py_ssize_t first, Py_ssize_t stop, Scan* out, double* room) noexcept nogil:
        """Searches some shelves from the last down, since sorted rows have their nearest there.

        Upper bounds lower the limit. A slot that passes is held, and measured only if the next one
        that passes is not surely cheaper.
        """
        cdef Hit hits[BATCH * SHELF]
        cdef const Centre* centres = self.centres.centres
        cdef const Shelves* shelves = &self.centres.shelves
        cdef Seeker* seeker
        cdef Hit hit
        cdef Py_ssize_t s, h, found
        cdef double lightness, slack
        for s in range(self.count):
            out.seekers[s] = self.seekers[s]
            out.seekers[s].limit = INFINITY
            out.findings[s] = Finding(Nearest(INFINITY, -1), Nearest(INFINITY, -1))
        while stop > first:
            found = kernels().coded.next_hits(shelves, out.seekers, self.count, &stop, first, hits)
            for h in reversed(range(found)):
                hit = hits[h]
                seeker = out.seekers + hit.seeker
                lightness = seeker.lightness + shelves.lightness[hit.slot]
                if hit.slot >= seeker.slot or not hit.bound < seeker.limit * lightness:
                    continue
                slack = centres[seeker.slot].slack + centres[hit.slot].slack
                seeker.limit = min(seeker.limit, (hit.bound + 2 * slack) / lightness)
                self.measure_held(out, hit.seeker, room)
                out.findings[hit.seeker].held = Nearest(hit.bound / lightness, hit.slot)

    cdef void measure_held(self, Scan* scan, Py_ssize_t s, double* room) noexcept nogil:
        """Unless its lower bound has been beaten meanwhile."""
        cdef Nearest held = scan.findings[s].held
        if held.cost < scan.seekers[s].limit:
            held.cost = self.centres.cost(self.seekers[s].slot, self.rows[s], held.index, room)
            keep_cheaper(&scan.findings[s].best, held)
            scan.seekers[s].limit = min(scan.seekers[s].limit, held.cost)

    cdef Candidate candidate(
        self, Py_ssize_t s, Scan** scans, Py_ssize_t count, double* room
    ) noexcept nogil:
        """That of one seeker, from scans that cover all shelves. The oldest has no partner: -1."""
        cdef Nearest best = Nearest(INFINITY, -1)
        cdef double limit = INFINITY
        cdef Py_ssize_t part
        for part in range(count):
            limit = min(limit, scans[part].seekers[s].limit)
        for part in range(count):
            scans[part].seekers[s].limit = limit
            self.measure_held(scans[part], s, room)
            keep_cheaper(&best, scans[part].findings[s].best)
        if best.index < 0:
            return Candidate(INFINITY, self.nodes[s], -1)
        return Candidate(best.cost, self.nodes[s], self.centres.centres[best.index].node)

    cdef bint may_undercut(self, Candidate pair) noexcept nogil:
        """Whether the searches could find a cheaper pair that has one of these two classes."""
        cdef Hit hits[BATCH * SHELF]
        cdef Py_ssize_t s, side, slot, shelf, found
        for s in range(self.count):
            if self.nodes[s] == pair.partner:
                return True
            self.seekers[s].limit = pair.cost
        for side in range(2):
            slot = self.centres.slot_of[pair.partner if side else pair.node]
            shelf = slot // SHELF + 1
            found = kernels().coded.next_hits(
                &self.centres.shelves, self.seekers, self.count, &shelf, shelf - 1, hits
            )
            for s in range(found):
                if hits[s].slot == slot:
                    return True
        return False
