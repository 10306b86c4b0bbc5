from fuzzyext._fallback.hierarchy import of_arcs, of_distances, of_points, of_relation, of_function
