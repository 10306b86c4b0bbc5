from fuzzyext._compiled.nearest import nearest
from fuzzyext._core.directions import directions
from fuzzyext._core.extremes import extremes
from fuzzyext._core.pairwise import condensed, pairwise
from fuzzyext._core.symmetry import is_symmetric

__all__ = ["condensed", "directions", "extremes", "is_symmetric", "nearest", "pairwise"]
