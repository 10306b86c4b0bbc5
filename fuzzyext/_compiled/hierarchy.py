from fuzzyext._core.cuts import coarsen, labels, linkage_rows
from fuzzyext._fallback.hierarchy import of_arcs, of_distances, of_points, of_relation, of_function
