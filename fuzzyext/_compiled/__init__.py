"""The compiled back end: the functions of `_fallback`, served by the extension modules."""

from fuzzyext._compiled import distance, hierarchy, relation, trees

__all__ = ["NAME", "distance", "hierarchy", "relation", "trees"]

NAME = "compiled"
