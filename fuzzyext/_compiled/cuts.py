from fuzzyext._core.branches import branches
from fuzzyext._core.cuts import coarsen, joining_order, joining_sizes, labels, linkage_rows, places
from fuzzyext._core.scatter import scatters

__all__ = [
    "branches",
    "coarsen",
    "joining_order",
    "joining_sizes",
    "labels",
    "linkage_rows",
    "places",
    "scatters",
]
