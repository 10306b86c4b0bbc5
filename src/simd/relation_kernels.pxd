ctypedef struct RelationKernels:
    int lanes
