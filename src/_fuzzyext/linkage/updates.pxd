# The formulas of Lance and Williams: the cost from a union to a third class, given the costs from
# its two parts. A cost is a distance, or from CENTROID on its square.

# The codes are those of fuzzyext/_model/dendrogram.py.
ctypedef enum Rule:
    SINGLE
    COMPLETE
    AVERAGE
    WEIGHTED
    CENTROID
    MEDIAN
    WARD

ctypedef struct Union:
    double cost
    double large, small  # the sizes of its parts
    double share  # of the small part in its mean
    double shift


cdef inline Union union_of(Rule rule, double cost, double large, double small) noexcept nogil:
    cdef double share = 0.5 if rule == WEIGHTED or rule == MEDIAN else small / (large + small)
    return Union(cost, large, small, share, share * (1 - share) * cost if rule >= CENTROID else 0)


cdef inline double updated(
    Rule rule, Union parts, double from_large, double from_small, double size
) noexcept nogil:
    """Except by centroid and median, not even rounding takes it below both given costs."""
    if rule == COMPLETE:
        return max(from_large, from_small)
    if rule != WARD:
        return from_large + parts.share * (from_small - from_large) - parts.shift
    return max(
        (
            (parts.large + size) * from_large + (parts.small + size) * from_small
            - size * parts.cost
        ) / (parts.large + parts.small + size),
        min(from_large, from_small),
    )


cdef inline double lightness_of(Rule rule, double size) noexcept nogil:
    """Joining two centres costs their squared distance over the sum of their lightness."""
    return 0.5 / size if rule == WARD else 0.5


cdef inline double squared(double distance, double unit) noexcept nogil:
    """`unit` is a power of two that keeps the square in range."""
    return (distance * unit) * (distance * unit)
