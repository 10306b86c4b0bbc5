ctypedef struct LinkageKernels:
    int lanes
