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
    "coarsen",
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
