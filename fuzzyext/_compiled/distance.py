from fuzzyext._core.directions import directions
from fuzzyext._core.pairwise import condensed, pairwise
from fuzzyext._core.symmetry import is_symmetric
from fuzzyext._fallback.distance import nearest

__all__ = ["condensed", "directions", "is_symmetric", "nearest", "pairwise"]
