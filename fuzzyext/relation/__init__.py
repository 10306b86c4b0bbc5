"""Fuzzy relations as matrices: building, composing, closing and checking them."""

from fuzzyext.relation.algebra import compose, transitive_closure
from fuzzyext.relation.laws import (
    Violation,
    find_violation,
    is_equivalence,
    is_reflexive,
    is_symmetric,
    is_transitive,
)
from fuzzyext.relation.measures import similarity
from fuzzyext.relation.normalized import normalized_similarity

__all__ = [
    "Violation",
    "compose",
    "find_violation",
    "is_equivalence",
    "is_reflexive",
    "is_symmetric",
    "is_transitive",
    "normalized_similarity",
    "similarity",
    "transitive_closure",
]
