from _fuzzyext.simd.metric cimport PANEL

ctypedef struct Nearest:
    double cost
    Py_ssize_t index

# The centres of classes, in panels. A centre is coarse + fine, two floats for each coordinate, so
# that data far from the origin keeps its digits. Joining two classes costs their squared distance
# over the sum of their `lightness`. An empty slot has an infinite first coordinate.
ctypedef struct CentrePanels:
    double* coarse
    double* fine
    double* lightness
    Py_ssize_t features

ctypedef struct LinkageKernels:
    # The first of the least values. Also lowers each entry of `floors`, if given, to its value.
    Nearest (*least)(const double* values, Py_ssize_t count, double* floors) noexcept nogil
    # The same, passing over each value whose label is `own`.
    Nearest (*least_foreign)(
        const double* values, Py_ssize_t count, double* floors, const double* labels, double own
    ) noexcept nogil
    # Improves on `best` with the first cheapest partner for the centre in `slot`, among the
    # panels from `start` to `stop`. Those before `plain` have no fine part.
    void (*nearest_centre)(
        const CentrePanels* centres, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t plain,
        Py_ssize_t stop, Nearest* best,
    ) noexcept nogil


cdef inline Py_ssize_t lane_of(Py_ssize_t slot, Py_ssize_t features) noexcept nogil:
    """Where a slot's first coordinate is. The others follow at steps of PANEL."""
    return (slot & -PANEL) * features + (slot & (PANEL - 1))
