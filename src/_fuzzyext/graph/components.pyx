"""Strong components at every weight. The halves of a decomposition go to separate threads."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from _fuzzyext.graph.contraction cimport Remainder, contract
from _fuzzyext.graph.decomposition cimport Decomposition, Part
from _fuzzyext.graph.links cimport Link, Links, extend
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.signals cimport heed_ctrl_c
from _fuzzyext.runtime.threads cimport Job, Team

cdef enum:
    PARTS_PER_THREAD = 2  # more would even out the shares, but one thread does the halving
    MOST_PARTS = 256  # by then the halving takes longer than a part
    WORTH_SHARING = 1 << 13  # links: about a millisecond


@cython.final
cdef class Solving(Job):
    """Each part has its own numbers for its points, so that a worker's space can be small."""

    cdef Part parts[MOST_PARTS]  # the largest first
    cdef int* points[MOST_PARTS]
    cdef void** workers  # each one's Decomposition

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t k, before = (<Decomposition>self.workers[worker]).out.count
        cdef Link* link
        (<Decomposition>self.workers[worker]).solve(self.parts[task])
        for k in range(before, (<Decomposition>self.workers[worker]).out.count):
            link = (<Decomposition>self.workers[worker]).out.items + k
            link.tail, link.head = self.points[task][link.tail], self.points[task][link.head]
        return 0


cdef int halve_largest(Decomposition work, Part* parts, int count) except -1 nogil:
    """Keeps the parts in order of size, and returns their new number."""
    cdef Part halves[2]
    cdef int k, at, made = work.halve(parts[0], halves)
    count -= 1
    for k in range(count):
        parts[k] = parts[k + 1]
    for k in range(made):
        at = count + k
        while at and parts[at - 1].count < halves[k].count:
            parts[at] = parts[at - 1]
            at -= 1
        parts[at] = halves[k]
    return count + made


cdef bint needs_halving(const Part* parts, int count, int threads) noexcept nogil:
    cdef Py_ssize_t k, total = 0
    for k in range(count):
        total += parts[k].count
    return 0 < count < MOST_PARTS and parts[0].count > max(
        total // (PARTS_PER_THREAD * threads), WORTH_SHARING
    )


cdef int share_out(Solving job, int count, Decomposition whole) except -1:
    cdef Arena arena = Arena()
    cdef int k, vertices, most = 0
    for k in range(count):
        with nogil:
            vertices = whole.number_vertices(job.parts[k].links, job.parts[k].count)
        job.points[k] = <int*>arena.take(vertices, sizeof(int))
        memcpy(job.points[k], whole.point_of, vertices * sizeof(int))
        most = max(most, vertices)
    whole.arena = None
    cdef list workers = []
    cdef Decomposition work
    job.workers = <void**>arena.take(count, sizeof(void*))
    for k in range(min(whole.team.size, count)):
        workers.append(Decomposition(whole.team, k, most, job.parts[0].count))
        job.workers[k] = <void*>workers[k]
    whole.team.map(job, count, 1.0)
    for work in workers:
        extend(whole.out, work.out.items, work.out.count)
    return 0


cdef Links decomposed(Links links, Py_ssize_t size, Team team):
    cdef Decomposition whole = Decomposition(team, 0, size, links.count)
    cdef Solving job = Solving()
    cdef int count = 1
    whole.out.reserve(size + size // 8)
    job.parts[0], links.count = Part(links.items, links.count, -INFINITY, INFINITY), 0
    with nogil:
        while team.size > 1 and needs_halving(job.parts, count, team.size):
            count = halve_largest(whole, job.parts, count)
    if count > 1:
        share_out(job, count, whole)
    elif count:
        with nogil:
            whole.solve(job.parts[0])
    return whole.out


cdef Links connected(Links links, Py_ssize_t size, Team team):
    """Contracts while that halves the links, and decomposes what is left."""
    cdef Remainder rest = contract(links, size, team)
    cdef Links settled
    cdef Link link
    cdef Py_ssize_t k
    if rest is None:
        return decomposed(links, size, team)
    if 2 * rest.links.count < links.count:
        settled = connected(rest.links, rest.size, team)
    else:
        settled = decomposed(rest.links, rest.size, team)
    with nogil:
        for k in range(settled.count):  # they are no more than the links that they stand for
            heed_ctrl_c(k)
            link = settled.items[k]
            link.tail, link.head = rest.points[link.tail], rest.points[link.head]
            links.items[rest.places[k]] = link
    return links


def strongly_connect(Links links, Py_ssize_t size, call):
    """Links with the same classes at every weight: two-way, or of infinite weight and so void.

    Uses up the given links. With all of their arcs present, they must connect all points strongly.
    """
    return connected(links, size, Team(call, 50.0 * links.count))  # ns for each
