"""Sketches: a few 16-bit coordinates for each wide row, whose distances bound the rows' from below.

A row becomes its sketch in four steps, with a centre, a *reach*, and s = LONGEST / reach:

1. The centre is subtracted, and each feature is held between -reach and reach.
2. It is multiplied by k directions. As a matrix they have a norm of at most s.
3. If it is longer than LONGEST, it is shortened to that.
4. Each coordinate is rounded to a whole number.

Steps 1 and 3 take a point to the nearest one of a convex set, which never lengthens a distance, and
step 2 multiplies one by s at most. So rows within d of each other have sketches within s·d, plus
the rounding that `sketch_margin` allows for. Any first few coordinates are closer still. This holds
for any directions; the leading principal ones keep the most of each distance.
"""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int16_t

from _fuzzyext.rows.source cimport Source, doubles, pack, read_row, source_of
from _fuzzyext.runtime.memory cimport Arena
from _fuzzyext.runtime.threads cimport Job, Team
from _fuzzyext.simd.dispatch cimport kernels
from _fuzzyext.simd.distance_kernels cimport Rows
from _fuzzyext.simd.margins cimport sketch_margin
from _fuzzyext.simd.metric cimport PANEL, PRODUCTS, Metric, metric_of, panels_for

cdef enum:
    ROWS_PER_TASK = 32  # they stay in the cache while the directions go by


def sketch_limit(double limit, double reach, Py_ssize_t coordinates):
    """The greatest squared distance between the sketches of rows within this squared distance."""
    cdef double radius = min(LONGEST * sqrt(limit) / reach, 2.0 * LONGEST)
    return int((radius + sketch_margin(radius, coordinates)) ** 2)


@cython.final
cdef class Sketching(Job):
    cdef Source source
    cdef Metric product
    cdef const double[::1] centre
    cdef double reach
    cdef double* directions  # in panels
    cdef Py_ssize_t stride  # between two rows' coordinates: whole panels
    cdef double[:, ::1] offsets, coordinates  # for each worker, those of a task's rows
    cdef int16_t[:, ::1] out

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef const double* rows[ROWS_PER_TASK]
        cdef Py_ssize_t r, k, features = self.source.features, first = task * ROWS_PER_TASK
        cdef Py_ssize_t count = min(ROWS_PER_TASK, self.out.shape[0] - first)
        cdef const double* centre = &self.centre[0]
        cdef double* coordinates = &self.coordinates[worker, 0]
        cdef double reach = self.reach
        cdef const double* row
        cdef double* offsets
        for r in range(count):
            rows[r] = offsets = &self.offsets[worker, r * features]
            row = read_row(&self.source, first + r, offsets)
            for k in range(features):
                offsets[k] = min(max(row[k] - centre[k], -reach), reach)
        kernels().distance.tile(
            &self.product, Rows(&rows[0], count, 1), self.directions, self.stride // PANEL,
            coordinates, self.stride,
        )
        for r in range(count):
            self.round(coordinates + r * self.stride, &self.out[first + r, 0])
        return 0

    cdef void round(self, const double* coordinates, int16_t* out) noexcept nogil:
        cdef Py_ssize_t k, count = self.out.shape[1]
        cdef double square = 0
        for k in range(count):
            square += coordinates[k] * coordinates[k]
        cdef double factor = LONGEST / max(sqrt(square), <double>LONGEST)
        for k in range(count):
            # Shifted to be positive, so that the cast, which truncates, rounds to the nearest.
            out[k] = <int16_t>(<int>(coordinates[k] * factor + (2 * LONGEST + 0.5)) - 2 * LONGEST)


def sketches(points, centre, double reach, directions, call):
    """The rows of `directions` form a matrix of norm 1 or less."""
    cdef Arena arena = Arena()
    cdef Sketching job = Sketching()
    cdef const double[:, ::1] scaled = np.ascontiguousarray(directions * (<double>LONGEST / reach))
    cdef Py_ssize_t n = len(points.rows), count = scaled.shape[0], features = scaled.shape[1]
    cdef Source source = doubles(&scaled[0, 0], features)
    cdef Team team = Team(call, 0.05 * n * features * count)
    result = np.empty((n, count), np.int16)
    job.source, job.centre, job.reach, job.out = source_of(points.rows), centre, reach, result
    job.product, job.stride = metric_of(points), panels_for(count) * PANEL
    job.product.fold = PRODUCTS
    job.directions = <double*>arena.take(job.stride * features, sizeof(double))
    pack(&source, NULL, 0, count, NULL, job.directions)
    job.offsets = np.empty((team.size, ROWS_PER_TASK * features))
    job.coordinates = np.empty((team.size, ROWS_PER_TASK * job.stride))
    team.map(job, (n + ROWS_PER_TASK - 1) // ROWS_PER_TASK, 1.0)
    return result
