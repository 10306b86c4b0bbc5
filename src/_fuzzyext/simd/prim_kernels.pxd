# Prim's algorithm on the rows of a small table, whose link from i to j weighs the distance times
# the greater of their `factors`. Arrays go by object. They and the rows are read in whole panels.
ctypedef struct Growth:
    Py_ssize_t count
    const double* factors
    double* gates  # infinite for the objects in the tree and for spare lanes; else -1
    double* best  # the lightest link from the tree; infinite if the object is in it
    double* heights  # the heaviest link on the path to the newest object; -1 outside the tree
    int lightest  # the object that comes next

ctypedef struct PrimKernels:
    # Raises each of the maxima to the greatest value in its column.
    void (*raise_to)(
        const double* values, Py_ssize_t rows, Py_ssize_t stride, Py_ssize_t columns, double* maxima
    ) noexcept nogil
    # Takes in the object whose row this is, by a link of this height. Lists the objects in the
    # tree whose distance to it, times the lesser factor, is below their new height.
    Py_ssize_t (*take_in)(
        Growth* growth, int newest, const double* row, double height, int* out
    ) noexcept nogil
