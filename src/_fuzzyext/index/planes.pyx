"""Where a kd-tree cuts a range of rows.

A range is split across its widest feature, judged from a sample: in a clear gap, so that clusters
stay whole, or else at the mean, which unlike the median cuts long tails off early.
"""

from libc.math cimport sqrt

from _fuzzyext.rows.source cimport read_row, read_value

cdef enum:
    # A leaf is tested for two clusters by a histogram that fits in one word. Evenly spread points
    # almost never leave a quarter of it empty.
    BINS = 16
    GAP_BINS = 4
    CROWDED = 6  # a mean within one part in so many of an end of the range shows a long tail

# In deviations, for a gap in the middle of a sample. SAMPLE normal values have gaps of about 0.08.
cdef double CLEAR_GAP = 0.6


cdef void sort_sample(
    const double** sample, Py_ssize_t size, Py_ssize_t feature, double* out
) noexcept nogil:
    cdef Py_ssize_t s, t
    cdef double value, lesser
    for s in range(size):
        value = sample[s][feature]
        for t in range(s):
            lesser = min(out[t], value)
            value = max(out[t], value)
            out[t] = lesser
        out[s] = value


cdef double gap_or(
    double mean, const double* values, Py_ssize_t size, double deviation
) noexcept nogil:
    """The middle of a gap that is too wide for chance, if the sample has one."""
    cdef Py_ssize_t s
    cdef double score, best = CLEAR_GAP * deviation * size * size / 4, pivot = mean
    for s in range(1, size):
        score = (values[s] - values[s - 1]) * s * (size - s)
        if score > best:
            best, pivot = score, (values[s] + values[s - 1]) / 2
    return pivot


cdef Cut choose_cut(
    const Source* source, const int* rows, int count, bint by_median, double* room
) noexcept nogil:
    cdef const double* sample[SAMPLE]
    cdef Py_ssize_t s, k, widest = 0
    cdef Py_ssize_t size = min(SAMPLE, max(count // 4, 2))
    cdef double offset, total, squares, spread, widest_spread = -1, pivot = 0
    for s in range(size):
        sample[s] = read_row(
            source, rows[(2 * s + 1) * count // (2 * size)], room + s * source.room
        )
    for k in range(source.features):
        total = squares = 0
        for s in range(1, size):
            offset = sample[s][k] - sample[0][k]
            total += offset
            squares += offset * offset
        spread = squares * size - total * total
        if spread > widest_spread:
            widest, widest_spread, pivot = k, spread, sample[0][k] + total / size
    cdef double values[SAMPLE]
    if by_median:
        sort_sample(sample, size, widest, values)
        s = size // 2
        while s < size - 1 and values[s] == values[0]:
            s += 1
        pivot = values[s]
    elif count >= 4 * SAMPLE:  # the sample is full, so its gaps mean something
        sort_sample(sample, size, widest, values)
        pivot = gap_or(pivot, values, size, sqrt(widest_spread) / size)
    return Cut(widest, pivot)


cdef Cut purifying_cut(const Source* source, const int* rows, int count) noexcept nogil:
    cdef Py_ssize_t i, k, widest = 0
    cdef double value, low, high, total, least = 0, width = 0, mean = 0
    for k in range(source.features):
        low = high = total = read_value(source, rows[0], k)
        for i in range(1, count):
            value = read_value(source, rows[i], k)
            low, high, total = min(low, value), max(high, value), total + value
        if high - low > width:
            widest, least, width, mean = k, low, high - low, total / count
    if not 1e-300 < width < 1e300:  # or the bins' arithmetic could overflow
        return Cut(NOWHERE, 0)
    cdef unsigned filled = 0
    cdef double pivot = mean, per_bin = (BINS - 0.01) / width  # the greatest stays in the last
    for i in range(count):
        filled |= 1 << <int>((read_value(source, rows[i], widest) - least) * per_bin)
    cdef int bins = 0, gap = 0
    for k in range(BINS):
        bins += filled >> k & 1
        gap = <int>k if (filled | ~0u << BINS) >> k & (1 << GAP_BINS) - 1 == 0 else gap
    # With only a few bins filled the feature may be discrete, and its gaps mean nothing.
    if gap and bins > 3:
        pivot = least + (gap + GAP_BINS / 2.0) / per_bin
    elif min(mean - least, least + width - mean) > width / CROWDED:
        return Cut(NOWHERE, 0)
    return Cut(widest, pivot)
