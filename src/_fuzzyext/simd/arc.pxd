# The arc over a chord of a sphere, from the four operations and roots alone, since a library's
# arcsine differs between platforms. fuzzyext/_fallback/arc.py explains the steps.

from libc.float cimport DBL_EPSILON
from libc.math cimport M_PI, sqrt


cdef inline double arcsine_excess(double square) noexcept nogil:
    """asin(s) / s - 1, for s² ≤ ¼. Terms only shrink, so the first that adds nothing ends it."""
    cdef double odd = 1, term = square / 6, total = 0
    while total + term != total:
        total += term
        odd += 2
        term *= square * (odd * odd / ((odd + 1) * (odd + 2)))
    return total


cdef inline double arc_over(double squared_chord, double radius) noexcept nogil:
    cdef double length, square = squared_chord / (4 * radius * radius), seam = radius * (M_PI / 3)
    if square <= 0.25:
        length = sqrt(squared_chord)
        return min(length + length * arcsine_excess(square), seam)
    square = (1 - sqrt(square)) / 2 if square < 1 - 4 * DBL_EPSILON else 0
    length = sqrt(square)
    return max(radius * (M_PI - 4 * (length + length * arcsine_excess(square))), seam)


cdef inline double arc_stretch(double squared_chord, double radius) noexcept nogil:
    """At least (arc / chord)², which is convex, and rises from 1 to π² / 4 at the antipodes."""
    return 1 + 0.37 * squared_chord / (radius * radius)
