"""All distances between two sets of rows, as a full or a condensed matrix."""

from _fuzzyext.rows.kinds cimport is_packed, packed_of
from _fuzzyext.rows.packed cimport Chosen, Packed
from _fuzzyext.rows.source cimport Source, pack, read_row, source_of
from _fuzzyext.runtime.grid cimport data_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.fetch cimport fetch
from _fuzzyext.simd.metric cimport PANEL, Metric, metric_of, pair_cost, panels_for
from _fuzzyext.simd.overlap_kernels cimport BLOCK

cdef enum:
    STRIP = 128  # rows in a task
    TILE = 16384  # distances computed at a time
    MOST_TERMS = 1 << 27  # in a tile, which Ctrl-C must wait for: some hundredths of a second
    ROWS_AHEAD = 4
    MIRROR_FEATURES = 12  # with fewer, computing a distance again is cheaper than copying it

ctypedef enum Layout:
    FULL
    MIRRORED
    CONDENSED


cdef class Packing(Job):
    cdef Source source
    cdef Py_ssize_t count
    cdef double* rooms  # by worker
    cdef double* panels

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t start = task * STRIP
        pack(
            &self.source, NULL, start, min(STRIP, self.count - start),
            self.rooms + worker * self.source.room, self.panels + start * self.source.features,
        )
        return 0


cdef class Pairwise(Job):
    cdef Team team
    cdef Metric metric
    cdef Layout layout
    cdef Source source  # the rows, if they are dense
    cdef const double* panels  # and the columns
    cdef Packed packed  # or else both
    cdef Py_ssize_t count, room
    cdef double* rooms  # by worker
    cdef Py_ssize_t columns, height, width, stride
    cdef double* tiles
    cdef double* out

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t top = task * STRIP, bottom = min(top + STRIP, self.count)
        cdef Py_ssize_t r, left, height, start = 0, stop = self.columns
        cdef double* room = self.rooms + worker * self.room
        cdef const double* first[STRIP]
        if self.layout == MIRRORED:
            stop = bottom  # mirror images land in earlier rows, whose pages exist by now
        elif self.layout == CONDENSED:
            start = top
        while top < bottom:
            height = min(self.height, bottom - top)
            for r in range(height if self.packed is None else 0):
                first[r] = read_row(&self.source, top + r, room + r * self.source.room)
            left = start
            while left < stop:
                self.team.check(worker)
                self.fill(first, top, height, left, min(self.width, stop - left), worker)
                left += self.width
            top += height
        return 0

    cdef void fill(
        self, const double** first, Py_ssize_t top, Py_ssize_t height, Py_ssize_t left,
        Py_ssize_t width, int worker,
    ) noexcept nogil:
        cdef double* tile = self.tiles + worker * self.height * self.stride
        cdef double* raw
        cdef double* target
        cdef Py_ssize_t r, c, row, skip, n = self.columns
        cdef bint mirror = self.layout == MIRRORED and left < top - top % STRIP
        if self.packed is None:
            kernels().distance.tile(
                &self.metric, Rows(first, height, 1), self.panels + left * self.metric.features,
                panels_for(width), tile, self.stride,
            )
        else:
            self.packed.tile(
                Chosen(top, height, NULL), self.packed.border + left,
                self.rooms + worker * self.room, tile, self.stride,
            )
        for r in range(height):
            row, raw = top + r, tile + r * self.stride
            if self.layout == CONDENSED:
                skip = max(row + 1 - left, 0)
                if skip < width:
                    target = self.out + row * (2 * n - row - 1) // 2 + (left + skip - row - 1)
                    kernels().distance.finish(&self.metric, raw + skip, width - skip, target)
            elif mirror:
                fetch(self.out + (row + ROWS_AHEAD) * n + left, width * sizeof(double))
                kernels().distance.finish(&self.metric, raw, width, raw)
                for c in range(width):
                    self.out[row * n + left + c] = raw[c]
            else:
                kernels().distance.finish(&self.metric, raw, width, self.out + row * n + left)
        if mirror:
            for c in range(width):
                target = self.out + (left + c) * n + top
                fetch(target + ROWS_AHEAD * n, height * sizeof(double))
                for r in range(height):
                    target[r] = tile[r * self.stride + c]


cdef int ready_dense(Pairwise job, points, others, Arena arena, call) except -1:
    cdef Packing packing = Packing()
    cdef Py_ssize_t cost = pair_cost(&job.metric)
    job.team = Team(call, (0.5 + cost / 30.0) * job.count * job.columns)
    if cost < MIRROR_FEATURES:
        # Long, low tiles write the output in order.
        job.layout = FULL if job.layout == MIRRORED else job.layout
        job.height, job.width = PANEL, TILE // (4 * PANEL)
    else:
        job.height = STRIP if cost * TILE < MOST_TERMS else PANEL
        job.width = TILE // STRIP if cost * PANEL * STRIP < MOST_TERMS else PANEL
    job.stride = job.width + PANEL  # not a power of two, so a column spreads over the cache
    job.source, packing.source = source_of(points.rows), source_of(others.rows)
    job.room, packing.count = job.height * job.source.room, job.columns
    job.panels = packing.panels = <double*>arena.take(
        panels_for(job.columns) * PANEL * job.metric.features, sizeof(double)
    )
    packing.rooms = <double*>arena.take(job.team.size * packing.source.room, sizeof(double))
    return job.team.map(packing, (job.columns + STRIP - 1) // STRIP)


cdef int ready_packed(Pairwise job, Arena arena, call) except -1:
    """Each strip of rows, and of columns, is a block. The columns are the last rows."""
    cdef Py_ssize_t i, count = job.packed.count
    cdef int* order = <int*>arena.take(count, sizeof(int))
    for i in range(count):
        order[i] = <int>i
    job.team = Team(call, job.packed.cost() * (count + job.count * (job.columns / 30.0)))
    job.packed.arrange(order, count, count - job.columns, STRIP, job.team)
    job.height, job.width, job.stride, job.room = STRIP, STRIP, BLOCK + PANEL, job.packed.room
    return 0


cdef int run_pairwise(points, others, Layout layout, double* out, call) except -1:
    cdef Arena arena = Arena()
    cdef Pairwise job = Pairwise()
    job.metric, job.layout, job.out = metric_of(points), layout, out
    job.count, job.columns = len(points.rows), len(others.rows)
    if is_packed(points):
        job.packed = packed_of(points if others is points else points.stack(others))
        ready_packed(job, arena, call)
    else:
        ready_dense(job, points, others, arena, call)
    job.tiles = <double*>arena.take(job.team.size * job.height * job.stride, sizeof(double))
    job.rooms = <double*>arena.take(job.team.size * job.room, sizeof(double))
    job.team.map(job, (job.count + STRIP - 1) // STRIP, 1.0)
    return 0


def pairwise(points, others, out, call):
    cdef Layout layout = MIRRORED if others is points else FULL
    run_pairwise(points, others, layout, <double*>data_of(out), call)


def condensed(points, double[::1] out, call):
    if out.shape[0]:
        run_pairwise(points, points, CONDENSED, &out[0], call)
