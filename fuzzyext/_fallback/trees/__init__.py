"""Classification trees by their definitions."""

from fuzzyext._fallback.trees.heights import cophenet, is_sound, isotonic_heights, loss, node_sums
from fuzzyext._fallback.trees.johnson import of_distances, of_function, of_points
from fuzzyext._fallback.trees.paths import shortest_paths
from fuzzyext._fallback.trees.regraft import SEARCH_EFFORT, descend

__all__ = [
    "SEARCH_EFFORT",
    "cophenet",
    "descend",
    "is_sound",
    "isotonic_heights",
    "loss",
    "node_sums",
    "of_distances",
    "of_function",
    "of_points",
    "shortest_paths",
]
