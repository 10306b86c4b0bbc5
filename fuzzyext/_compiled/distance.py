from _fuzzyext.pairs.directions import directions, scalings
from _fuzzyext.pairs.extremes import extremes
from _fuzzyext.pairs.pairwise import condensed, pairwise
from _fuzzyext.pairs.symmetry import is_symmetric

__all__ = ["condensed", "directions", "extremes", "is_symmetric", "pairwise", "scalings"]
