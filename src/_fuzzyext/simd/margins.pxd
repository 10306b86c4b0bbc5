# The margins that keep a computed bound on the safe side of a computed distance.
#
# Results are defined by computed distances, so a search may skip a pair only if the *computed*
# distance would not have mattered. Each operation is off by at most u = 2⁻⁵³ of its result, and
# DBL_EPSILON is 2u. A sum of m squared differences is then off by at most (m + 2)u of itself: 2u
# from each difference, u from its square, and (m - 1)u from the additions. Terms in u² are left
# out below, since every margin is at least twice what its derivation needs.
#
# Bounds between boxes need no margin, except under Minkowski's metric: see index/boxes.pxd.

from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport fabs, sqrt


cdef inline double minkowski_margin() noexcept nogil:
    """Relative, on a bound between boxes.

    Differences are divided by the largest before they are raised to the power p, so larger
    differences need not give a larger computed distance. Each term is off by about 3pu of itself
    and 3u of the largest, so their sum by (3p + 4m)u, which the root divides by p ≥ 0.1. With the
    root's own error and the last product, a distance and its bound are each off by less than
    (40m + 500)u: below this up to 100,000 features, and in practice far beyond.
    """
    return 1e-9


cdef inline double weight_margin() noexcept nogil:
    """Relative, on the raw distance below which an arc may be lighter than a weight w.

    If the computed d / M is below w, so is the real quotient, since rounding keeps order. Under a
    root, the raw distance is then below (wM)² (1 + 2u), and the limit w² M² takes five roundings
    with this margin's own: 7u in all. The other finishes need less.
    """
    return 8 * DBL_EPSILON


cdef inline double radius_margin(Py_ssize_t features) noexcept nogil:
    """Relative, on a bound from the radii a and b of two points: a + b, or S - gap.

    S is (1 + t) a² + (1 + 1/t) b². The squared radii are off by (m + 4)u after their roots. The
    gap and the squared distance are off by (m + 2)u, and neither exceeds S. With ten more
    roundings that is (3m + 18)u of S.
    """
    return 8 * (features + 4) * DBL_EPSILON


cdef inline double size_margin(Py_ssize_t entries) noexcept nogil:
    """Relative to the sum of two sparse rows' sizes, on a bound on their distance from those sizes.

    With at most m entries in a row, the sizes and twice the overlap are each off by (m + 1)u of
    that sum, and a fold of the differences by less. A unit row's size is off by (m + 6)u. The
    bound has the sizes' error twice, and ten roundings: (6m + 32)u in all.
    """
    return 8 * (entries + 4) * DBL_EPSILON


cdef inline double sketch_margin(double radius, Py_ssize_t coordinates) noexcept nogil:
    """Absolute, on the distance between the sketches of two rows that are `radius` apart, scaled.

    Rounding moves each coordinate of each sketch by ½ at most. Before that it is a sum of m terms
    that come to at most 16,000 √m, so it is off by 16,000 √m (m + 4)u: under 0.003 up to a million
    features. The distance, the scale and the directions' norm are off by (m + 8)u of themselves.
    """
    return 1.01 * sqrt(coordinates) + 1e-6 * radius


cdef inline double mirror_margin(double centre, double offset) noexcept nogil:
    """Absolute, on centre - offset, where the offset is a difference times a factor.

    The offset has three roundings, and the subtraction and the step by this margin one each.
    """
    return 8 * DBL_EPSILON * (fabs(centre) + fabs(offset))


cdef inline double contest_margin(
    Py_ssize_t features, double power, double greatest
) noexcept nogil:
    """Absolute, on the lead of one sum of terms over another, if neither exceeds `greatest`.

    The lead is off by (2m + 8)u of that, and each of the two raw distances by (m + 2)u. Give the
    `power` only of Minkowski's metric: its sums are the distances raised to it, errors and all.
    """
    cdef double relative = 4 * (features + 4) * DBL_EPSILON + 2 * power * minkowski_margin()
    return relative * greatest + DBL_MIN


cdef inline double expansion_margin(Py_ssize_t features, double apart, double sizes) noexcept nogil:
    """Absolute, on |x - B|² + |y - A|² - |A - B|² ± 2 |x - A| |y - B|, a bound on |x - y|².

    A and B are the centres of the boxes of x and y, `apart` is |A - B|², and `sizes` the sum of
    the boxes' squared diagonals. The four terms and |x - y|² add up to less than 7 (apart + sizes),
    and each is off by at most (m + 8)u, with its share of the additions.
    """
    return 16 * (features + 4) * DBL_EPSILON * (apart + sizes)


cdef inline double past_ties(double raw) noexcept nogil:
    """A raw distance from which on the finished distance is surely above that of `raw`.

    A finish can round different raw distances to one. A root halves their relative difference, no
    finish shrinks it more, and each is off by a few u; this margin leaves room for a thousand. The
    absolute term covers a finish that underflows.
    """
    return raw * (1 + 1e-12) + 1e-300


cdef inline double filter_margin(Py_ssize_t features) noexcept nogil:
    """Relative, on each of |a|², |x - B|² and |A - B|² in the identity of index/filter.pyx.

    Every term of that identity, and |x - y|² itself, is at most twice the sum of those squares for
    the two points, and is off by at most (m + 3)u. So is the bound's term 2|e||b|, where the
    error e is measured to within (m + 3)u of |a|. There are fewer than eight such terms.
    """
    return 16 * (features + 3) * DBL_EPSILON


cdef inline double chord_margin() noexcept nogil:
    """Relative, on (chord / arc)² as a bound on that share for all longer chords.

    A computed arc is the true one, within 8u, of a chord that is off by as little; or by 16u where
    antipodes are rounded to half a turn. Both shares are then off by less than 50u.
    """
    return 1e-13
