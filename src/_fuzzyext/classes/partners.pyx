"""The evidence that two classes differ, and each class's choice of a partner.

fuzzyext/_fallback/classes/evidence.py has the same formulas, and docs/method.md their reasons.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, cbrt, exp, log, sqrt
from libc.stdint cimport int64_t

from _fuzzyext.classes.graphs cimport (
    ALIKE, BATCH, Bars, Border, Class, Order, Setting, batches, records_of, rounded,
)
from _fuzzyext.runtime.threads cimport Job, Team


cdef inline double harmonic(double a, double b) noexcept nogil:
    return a * b / (a + b)


cdef inline double looseness(const Class* a, const Class* b, const Border* border) noexcept nogil:
    cdef double per_pair = 1 / (a.count * b.count)
    cdef double sharp = sqrt(a.sharp * b.sharp * per_pair) * border.ties / border.sharp
    cdef double broad = sqrt(a.broad * b.broad * per_pair) / border.broad
    # The ties cancel between the broad ratio and the thinness of the border.
    return sqrt(harmonic(a.count, b.count) * sharp) * broad * harmonic(a.volume, b.volume)


cdef double evidence(
    const Class* a, const Class* b, const Border* border, const Setting* setting, const Bars* bars
) noexcept nogil:
    cdef double size = harmonic(a.count, b.count)
    cdef double flatness = max((a.flatness + b.flatness) / (a.count + b.count), bars.least_flatness)
    cdef double neck = (
        log(harmonic(a.volume, b.volume) / border.ties)
        - bars.surface * flatness * log(bars.reach * size / setting.neighbours)
    )
    cdef double sharp = border.sharp / border.ties, broad = border.broad / border.ties
    cdef double crack = log(a.sharp / a.count / sharp * (b.sharp / b.count / sharp)) / 12
    cdef double valley = log(min(a.broad / a.count, b.broad / b.count) / broad) / 6
    cdef double weight = cbrt(size), allowance = bars.allowance * setting.apart * flatness
    cdef double narrow = (
        neck + crack * (bars.step + bars.crack * weight / flatness) - weight * allowance
    )
    cdef double wide = valley / flatness - bars.ripple * flatness * flatness - 3 * allowance
    return max(narrow, bars.valley * weight * wide - bars.wide_start)


cdef inline double rarity(double count) noexcept nogil:
    return sqrt(log(count))


@cython.final
cdef class Choosing(Job):
    cdef const Class* classes
    cdef const Border* borders
    cdef const int64_t[::1] starts
    cdef Order order
    cdef Setting setting
    cdef Bars bars
    cdef int[::1] partners
    cdef double[::1] costs, sizes, firsts

    cdef int run(self, Py_ssize_t task, int worker) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(task * BATCH, min((task + 1) * BATCH, self.partners.shape[0])):
            self.choose(i)
            self.sizes[i], self.firsts[i] = self.classes[i].count, self.classes[i].first
        return 0

    cdef inline double cost(self, const Class* own, const Border* border) noexcept nogil:
        cdef const Class* other = self.classes + border.head
        cdef double size = harmonic(own.count, other.count)
        cdef double least = self.setting.min_mass
        if <int>(own.mass < least) + <int>(other.mass < least) < self.setting.lights:
            return INFINITY
        if self.order == ALIKE:
            return rounded(looseness(own, other, border)) if border.ties else INFINITY
        if not border.ties:
            return rounded(size / sqrt(<double>border.bridges))
        cdef double odds = (
            evidence(own, other, border, &self.setting, &self.bars) + self.bars.credit
            - self.bars.chance / 2 * rarity(self.setting.objects / size)
        )
        return rounded(size / (1 + exp(min(-odds, 600))))

    cdef inline void choose(self, Py_ssize_t i) noexcept nogil:
        """The evidence is dear, so it is first weighed for the cheapest border alone."""
        cdef const Border* best = self.cheapest(i, False)
        if best and self.order == ALIKE and self.parts(i, best):
            best = self.cheapest(i, True)
        self.partners[i] = best.head if best else -1

    cdef inline bint parts(self, Py_ssize_t i, const Border* border) noexcept nogil:
        cdef const Class* own = self.classes + i
        cdef const Class* other = self.classes + border.head
        cdef double size = harmonic(own.count, other.count)
        return evidence(own, other, border, &self.setting, &self.bars) > (
            self.bars.start + self.bars.chance * rarity(self.setting.objects / size)
            - self.bars.relief * rarity(2 * self.partners.shape[0])
            + self.bars.scant * self.setting.neighbours / size
        )

    cdef const Border* cheapest(self, Py_ssize_t i, bint alike) noexcept nogil:
        cdef const Border* best = NULL
        cdef const Border* border
        cdef double cost, least = INFINITY
        cdef int64_t link
        for link in range(self.starts[i], self.starts[i + 1]):
            border = self.borders + link
            cost = self.cost(self.classes + i, border)
            if (cost < least or (
                best and cost == least
                and self.classes[border.head].first < self.classes[best.head].first
            )) and not (alike and self.parts(i, border)):
                best, least = border, cost
        self.costs[i] = least
        return best


def choose(graph, Order order, setting, bars, call):
    """The fields of `Choices`."""
    cdef Choosing job = Choosing()
    cdef Py_ssize_t count = len(graph.classes)
    result = np.empty(count, np.int32), np.empty(count), np.empty(count), np.empty(count)
    job.classes = <const Class*>records_of(graph.classes)
    job.borders = <const Border*>records_of(graph.borders)
    job.starts, job.order = graph.starts, order
    job.setting, job.bars = setting._asdict(), bars._asdict()
    job.partners, job.costs, job.sizes, job.firsts = result
    Team(call, 15.0 * len(graph.borders)).map(job, batches(count))
    return result
