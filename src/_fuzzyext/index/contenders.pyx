"""The farthest points, where few points contend for it: the usual case in a few dimensions.

Let the metric sum a convex function f of each difference. A point z *beats* a point y on a box if
it is farther from every x in that box. Each term f(x - y) - f(x - z) is monotone in x, so the sum
is greatest with each x at one of its two ends, and the test is exact. It needs only the *profile*
of y: the terms f(low - y) and f(high - y) of each feature. The greatest terms over a node's box
make a profile that is beaten only if all of the node's points are.

A *cell* is a subtree of some thousand points. One walk of the tree lists the *contenders* for its
box: the points that none of a few *champions* beats. Each child then keeps those that the farthest
of them does not beat on its own box, down to the leaves, which measure what is left.
"""

cimport cython
from libc.math cimport INFINITY, fabs, pow
from libc.stdint cimport int64_t

from _fuzzyext.index.boxes cimport offset_between
from _fuzzyext.index.index cimport Desk, next_visit, start_walk
from _fuzzyext.index.kdtree cimport FEW_FEATURES, Node
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, atomic_add, atomic_read, scattering_stride
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.margins cimport contest_margin
from _fuzzyext.simd.metric cimport ABSOLUTES, MINKOWSKI, PANEL, SQUARES, Metric, panels_for

cdef enum:
    CELL = 2048  # points; a larger cell shares its walk among more, but has more contenders
    SMALLEST_CELL = CELL // 4  # a cell that has too many is halved, down to here
    CHAMPIONS = 8  # a cell may face several corners of the data, and needs one in each
    # The most contenders for a full cell. On a sphere it has several for each of its own points,
    # and farthest.pyx has better bounds for that, but only for Euclidean points.
    MOST_EUCLIDEAN = CELL
    MOST_OTHERWISE = 16 * CELL
    FEWEST_ALLOWED = 128  # more, so that a cell of a few outliers is allowed some too
    # Beyond these multiples of that number, a walk that has read so many points, or a leaf that
    # has so many contenders, costs more than the search of farthest.pyx.
    READ_PER_CONTENDER = 8
    CONTENDERS_PER_MEASURED = 8
    PATIENCE = 8  # the cells that fail may outnumber the others by so many before all are given up
    MOST_MULTIPLIED = 8  # a whole power; up to here products are quicker than `pow`

ctypedef struct Profile:
    double low[FEW_FEATURES]
    double high[FEW_FEATURES]
    double total

# A box, and how to make profiles for it.
ctypedef struct Contest:
    const double* box
    Metric metric
    double unit  # of a difference, under Minkowski's metric: no power of one then overflows
    double margin

# A worker's contenders. They are copied, since the tree's rows lie all over memory.
ctypedef struct Field:
    double* values
    const double** rows
    Py_ssize_t count
    Profile champions[CHAMPIONS]


cdef inline double term(const Contest* contest, double difference) noexcept nogil:
    if contest.metric.fold == SQUARES:
        return difference * difference
    if contest.metric.fold == ABSOLUTES:
        return fabs(difference)
    cdef double base = fabs(difference) / contest.unit, product = 1
    cdef int _
    if contest.metric.power > MOST_MULTIPLIED or contest.metric.power != <int>contest.metric.power:
        return pow(base, contest.metric.power)
    for _ in range(<int>contest.metric.power):
        product *= base
    return product


cdef inline void profile_point(
    const Contest* contest, const double* y, Profile* out
) noexcept nogil:
    cdef Py_ssize_t k, features = contest.metric.features
    cdef double total = 0
    for k in range(features):
        out.low[k] = term(contest, contest.box[k] - y[k])
        out.high[k] = term(contest, contest.box[features + k] - y[k])
        total += out.low[k] + out.high[k]
    out.total = total


cdef inline void profile_box(
    const Contest* contest, const double* box, Profile* out
) noexcept nogil:
    cdef Py_ssize_t k, features = contest.metric.features
    cdef double low, high
    for k in range(features):
        low, high = contest.box[k], contest.box[features + k]
        out.low[k] = term(contest, max(low - box[k], box[features + k] - low))
        out.high[k] = term(contest, max(high - box[k], box[features + k] - high))


cdef inline bint beats(const Contest* contest, const Profile* z, const Profile* y) noexcept nogil:
    cdef Py_ssize_t k
    cdef double lead = 0
    for k in range(contest.metric.features):
        lead += min(z.low[k] - y.low[k], z.high[k] - y.high[k])
    return lead > contest.margin


cdef inline bint is_beaten(
    const Contest* contest, const Profile* champions, Py_ssize_t count, const Profile* y
) noexcept nogil:
    cdef Py_ssize_t c
    for c in range(count):
        if beats(contest, champions + c, y):
            return True
    return False


cdef Py_ssize_t crown(
    const Contest* contest, Profile* champions, Py_ssize_t count, const Profile* new
) noexcept nogil:
    """Adds a champion, drops those that it beats or has no room for, and counts the rest.

    The farthest come first, since they beat the most.
    """
    cdef Py_ssize_t c, kept = 0
    for c in range(count):
        champions[kept] = champions[c]
        kept += not beats(contest, new, champions + c)
    c = kept = min(kept, CHAMPIONS - 1)
    while c and champions[c - 1].total < new.total:
        champions[c] = champions[c - 1]
        c -= 1
    champions[c] = new[0]
    return kept + 1


cdef Py_ssize_t thin_out(
    const Contest* contest, const double** rows, Py_ssize_t count
) noexcept nogil:
    """Moves to the front the rows that the farthest does not beat, and counts them."""
    cdef Profile champion, profile
    cdef Py_ssize_t k, kept = 0
    champion.total = -INFINITY
    for k in range(count):
        profile_point(contest, rows[k], &profile)
        if profile.total > champion.total:
            champion = profile
    for k in range(count):
        profile_point(contest, rows[k], &profile)
        rows[k], rows[kept] = rows[kept], rows[k]
        kept += not beats(contest, &champion, &profile)
    return kept


@cython.final
cdef class Contesting(Job):
    cdef Index index
    cdef double* records
    cdef unsigned char* pending
    cdef int* cells
    cdef Py_ssize_t cell_count, stride, most
    cdef Field* fields  # by worker
    cdef int64_t failures  # less the successes

    cdef int run(self, Py_ssize_t turn, int worker) except -1 nogil:
        if atomic_read(&self.failures) <= PATIENCE:
            self.take_on(self.cells[turn * self.stride % self.cell_count], worker)
        return 0

    cdef int take_on(self, int cell, int worker) except -1 nogil:
        cdef Field* field = self.fields + worker
        cdef Contest contest
        self.open_contest(cell, &contest)
        if self.list_contenders(&contest, cell, field, self.index.desks[worker]):
            atomic_add(&self.failures, -1)
            return self.settle(contest, cell, field.rows, field.count, worker)
        if self.index.size(cell) <= SMALLEST_CELL:
            atomic_add(&self.failures, 1)
            return 0
        self.take_on(cell + 1, worker)
        return self.take_on(self.index.nodes[cell].right, worker)

    cdef void open_contest(self, int cell, Contest* contest) noexcept nogil:
        cdef const double* others = self.index.tree.box(self.index.partner(cell))
        cdef Py_ssize_t k, features = self.index.metric.features
        cdef double greatest = 0
        contest.box, contest.metric, contest.unit = self.index.tree.box(cell), self.index.metric, 0
        for k in range(features):
            contest.unit = max(
                contest.unit, offset_between(contest.box + k, others + k, features, True)
            )
        if contest.unit == 0:  # two sets with one point, the same
            contest.unit = 1
        for k in range(features):
            greatest += term(contest, offset_between(contest.box + k, others + k, features, True))
        contest.margin = contest_margin(
            features, contest.metric.power if contest.metric.fold == MINKOWSKI else 0, greatest
        )

    cdef bint list_contenders(
        self, const Contest* contest, int cell, Field* field, Desk* desk
    ) noexcept nogil:
        """False if there are too many. Each leaf's farthest contender becomes a champion."""
        cdef Py_ssize_t i, read = 0, champions = 0, features = contest.metric.features
        cdef Py_ssize_t most = self.most * self.index.size(cell) // CELL + FEWEST_ALLOWED
        cdef Profile profile, farthest
        cdef const double* row
        cdef Node node
        cdef int number
        field.count = 0
        start_walk(desk, self.index.partner(cell), 0)
        while desk.depth:
            number = next_visit(desk).node
            profile_box(contest, self.index.tree.box(number), &profile)
            if is_beaten(contest, field.champions, champions, &profile):
                continue
            node = self.index.nodes[number]
            if node.right:
                self.index.descend(desk, cell, number, True)
                continue
            read += node.stop - node.start
            if read > READ_PER_CONTENDER * self.most:
                return False
            farthest.total = -INFINITY
            for i in range(node.start, node.stop):
                if field.count == most:
                    return False
                row = self.index.panel_of(<int>i) + self.index.slot[i] % PANEL
                field.rows[field.count] = gather(
                    row, features, field.values + field.count * features
                )
                profile_point(contest, field.rows[field.count], &profile)
                if not is_beaten(contest, field.champions, champions, &profile):
                    field.count += 1
                    if profile.total > farthest.total:
                        farthest = profile
            if farthest.total >= 0:
                champions = crown(contest, field.champions, champions, &farthest)
        return True

    cdef int settle(
        self, Contest contest, int number, const double** rows, Py_ssize_t count, int worker
    ) except -1 nogil:
        cdef Node node = self.index.nodes[number]
        contest.box = self.index.tree.box(number)
        if count > 1:
            count = thin_out(&contest, rows, count)
        if node.right:
            self.settle(contest, number + 1, rows, count, worker)
            return self.settle(contest, node.right, rows, count, worker)
        if count * CONTENDERS_PER_MEASURED <= self.most:
            self.measure(self.index.desks[worker], node, rows, count)
            self.pending[number] = False
        return self.index.team.check(worker) if self.index.dear_tiles else 0

    cdef void measure(
        self, Desk* desk, Node leaf, const double** rows, Py_ssize_t count
    ) noexcept nogil:
        cdef double* records = self.records + leaf.start
        cdef Py_ssize_t i
        desk.tile.columns = leaf.stop - leaf.start
        while count:
            desk.tile.rows = min(count, desk.tile.stride - PANEL)
            kernels().distance.tile(
                &self.index.metric, Rows(rows, desk.tile.rows, 1), self.index.panel_of(leaf.start),
                panels_for(desk.tile.columns), desk.tile.values, desk.tile.stride,
            )
            kernels().search.column_maxima(&desk.tile, desk.bounds)
            for i in range(desk.tile.columns):
                records[i] = max(records[i], desk.bounds[i])
            rows, count = rows + desk.tile.rows, count - desk.tile.rows


cdef inline double* gather(const double* lane, Py_ssize_t features, double* out) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(features):
        out[k] = lane[k * PANEL]
    return out


cdef int settle_by_contenders(Index index, double* records, unsigned char* pending) except -1:
    cdef Arena arena = Arena()
    cdef Contesting job = Contesting()
    cdef Metric metric = index.metric
    cdef Py_ssize_t worker
    cdef int node, covered = 0
    cdef bint convex = metric.fold in (SQUARES, ABSOLUTES) or (
        metric.fold == MINKOWSKI and metric.power >= 1
    )
    if not convex or metric.features > FEW_FEATURES or index.tree.count <= CELL or not index.panels:
        return 0
    job.index, job.records, job.pending = index, records, pending
    job.most = MOST_EUCLIDEAN if metric.fold == SQUARES else MOST_OTHERWISE
    job.cells = <int*>arena.take(index.tree.leaf_count, sizeof(int))
    for node in range(index.tree.node_count):
        if index.nodes[node].start == covered and index.size(node) <= CELL:
            job.cells[job.cell_count], covered = node, index.nodes[node].stop
            job.cell_count += 1
    job.stride = scattering_stride(job.cell_count)
    job.fields = <Field*>arena.take(index.team.size, sizeof(Field))
    cdef Py_ssize_t room = job.most + FEWEST_ALLOWED
    for worker in range(index.team.size):
        job.fields[worker].values = <double*>arena.take(room * metric.features, sizeof(double))
        job.fields[worker].rows = <const double**>arena.take(room, sizeof(double*))
    return index.team.map(job, job.cell_count, 0.2)
