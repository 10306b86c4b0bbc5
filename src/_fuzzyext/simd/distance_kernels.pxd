from _fuzzyext.simd.metric cimport Metric

# Points that a kernel takes one by one: feature k of point r is first[r][k * step].
ctypedef struct Rows:
    const double** first
    Py_ssize_t count, step

ctypedef struct Range:
    double low, high  # meaningless after a NaN
    bint has_nan

ctypedef struct DistanceKernels:
    # out[r * stride + c] = the raw distance from row r to point c of the panels.
    void (*tile)(
        const Metric* metric, Rows rows, const double* panels, Py_ssize_t panel_count,
        double* out, Py_ssize_t stride,
    ) noexcept nogil
    void (*finish)(
        const Metric* metric, const double* raw, Py_ssize_t count, double* out
    ) noexcept nogil
    # Makes the range hold these float32 or float64 values too.
    void (*widen)(
        Range* bounds, Py_ssize_t itemsize, const char* values, Py_ssize_t count
    ) noexcept nogil
