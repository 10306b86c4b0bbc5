from fuzzyext._core.branches import branches, cores
from fuzzyext._core.cuts import coarsen, joining_order, joining_sizes, labels, linkage_rows, places
from fuzzyext._core.scatter import scatters

__all__ = [
    "branches",
    "coarsen",
    "cores",
    "joining_order",
    "joining_sizes",
    "labels",
    "linkage_rows",
    "places",
    "scatters",
]
