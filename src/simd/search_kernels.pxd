ctypedef struct SearchKernels:
    int lanes
