"""Thins the edges to a batch of points' neighbours down to a forest, while they are in cache.

This is Borůvka's algorithm: in each round, every component takes its lightest edge.
"""

from _fuzzyext.graph.links cimport UNILATERAL, Link
from _fuzzyext.graph.sets cimport root_of, separate, unite
from _fuzzyext.simd.metric cimport takes_root
from _fuzzyext.simd.search_kernels cimport Key

cdef enum:
    # An edge's place takes the low bits of its key, so that a minimum of keys names an edge. The
    # weight keeps 36 bits of its fraction, which is ample for a seed.
    PLACE_BITS = 16
    PLACES = 1 << PLACE_BITS

cdef uint64_t NO_EDGE = ~(<uint64_t>0)


cdef int make_batch(Batch* batch, Index index, Arena arena) except -1:
    cdef Py_ssize_t points = min(index.group * index.desks[0].tile.stride, index.tree.count)
    if points * NEIGHBOURS > PLACES:
        raise RuntimeError(f"a task of {points} points has too many edges to number")
    batch.neighbours = Shortlists(
        NEIGHBOURS, <double*>arena.take(points * NEIGHBOURS, sizeof(double)),
        <int*>arena.take(points * NEIGHBOURS, sizeof(int)), &index.metric, index.tree.order,
    )
    batch.factors = <double*>arena.take(points, sizeof(double))
    batch.edges = <Edge*>arena.take(points * NEIGHBOURS, sizeof(Edge))
    batch.lightest = <uint64_t*>arena.take(points, sizeof(uint64_t))
    batch.sets = <int*>arena.take(points, sizeof(int))
    batch.roots = <int*>arena.take(points, sizeof(int))
    return 0


cdef Py_ssize_t list_edges(Batch batch, Weights weights, Links out) except -1 nogil:
    """Counts the edges within the batch, and finds each point's lightest among its own."""
    cdef Py_ssize_t k, count = 0
    cdef int i, j, size = batch.stop - batch.start
    cdef double* factors = batch.factors
    cdef bint lighter = weights.pairing == UNILATERAL
    cdef double factor
    cdef uint64_t key, lightest
    cdef Key order
    for i in range(size):
        factor = weights.divisors[batch.start] / weights.divisors[batch.start + i]
        factors[i] = factor * factor if takes_root(&weights.metric) else factor
    for i in range(size):
        lightest = NO_EDGE
        for k in range(i * NEIGHBOURS, (i + 1) * NEIGHBOURS):
            j = batch.neighbours.who[k] - batch.start
            if 0 <= j < size:
                factor = min(factors[i], factors[j]) if lighter else max(factors[i], factors[j])
                order.value = max(batch.neighbours.raw[k] * factor, 0.0)
                key = order.bits >> PLACE_BITS << PLACE_BITS | <uint64_t>k
                batch.edges[count], lightest = Edge(key, i, j), min(lightest, key)
                count += 1
            elif batch.neighbours.who[k] >= 0:
                out.append(Link(0, 0, batch.start + i, batch.neighbours.who[k]))
        batch.roots[i], batch.lightest[i] = i, lightest
    return count


cdef Py_ssize_t take_lightest(Batch batch, Py_ssize_t roots, Links out) except -1 nogil:
    """Returns how many of the roots are left. `lightest` then holds each old root's new one."""
    cdef Py_ssize_t k, place, kept = 0
    cdef int i, j, a, b
    for k in range(roots):
        if batch.lightest[batch.roots[k]] == NO_EDGE:
            continue
        place = batch.lightest[batch.roots[k]] & PLACES - 1
        i, j = <int>(place // NEIGHBOURS), batch.neighbours.who[place] - batch.start
        a, b = root_of(batch.sets, i), root_of(batch.sets, j)
        if a != b:
            unite(batch.sets, a, b)
            out.append(Link(0, 0, batch.start + i, batch.start + j))
    for k in range(roots):
        a = batch.roots[kept] = batch.roots[k]
        batch.lightest[a] = root_of(batch.sets, a)
        kept += batch.sets[a] < 0
    return kept


cdef Py_ssize_t join_batch(Batch batch, Weights weights, Links out) except -1 nogil:
    cdef Py_ssize_t k, kept, roots = batch.stop - batch.start
    cdef int a, b
    cdef Edge edge
    out.reserve(roots + roots // 4)  # for the forest, and in the plane for what leaves too
    cdef Py_ssize_t count = list_edges(batch, weights, out), leaving = out.count
    separate(batch.sets, roots)
    while count:
        roots, kept = take_lightest(batch, roots, out), 0
        for k in range(count):
            edge = batch.edges[k]
            a, b = <int>batch.lightest[edge.a], <int>batch.lightest[edge.b]
            batch.edges[kept] = Edge(edge.key, a, b)
            kept += a != b
        count = kept
        for k in range(roots):
            batch.lightest[batch.roots[k]] = NO_EDGE
        for k in range(count):
            edge = batch.edges[k]
            batch.lightest[edge.a] = min(batch.lightest[edge.a], edge.key)
            batch.lightest[edge.b] = min(batch.lightest[edge.b], edge.key)
    return leaving
