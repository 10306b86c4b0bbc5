from _fuzzyext.views.branches import branches, cores
from _fuzzyext.views.cuts import (
    coarsen,
    joining_order,
    joining_sizes,
    joins_of,
    labels,
    lifted,
    linkage_rows,
    places,
    similarities,
)
from _fuzzyext.views.scatter import scatters

__all__ = [
    "branches",
    "coarsen",
    "cores",
    "joining_order",
    "joining_sizes",
    "joins_of",
    "labels",
    "lifted",
    "linkage_rows",
    "places",
    "scatters",
    "similarities",
]
