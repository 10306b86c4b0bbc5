from fuzzyext._core.cuts import coarsen, joining_order, joining_sizes, labels, linkage_rows, places
from fuzzyext._core.scatter import scatters

__all__ = [
    "coarsen",
    "joining_order",
    "joining_sizes",
    "labels",
    "linkage_rows",
    "places",
    "scatters",
]
