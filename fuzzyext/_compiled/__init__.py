"""The compiled back end: the functions of `_fallback`, served by the extension modules."""

from fuzzyext._compiled import (
    classes,
    cuts,
    distance,
    groups,
    hierarchy,
    neighbours,
    relation,
    trees,
)

__all__ = [
    "NAME",
    "classes",
    "cuts",
    "distance",
    "groups",
    "hierarchy",
    "neighbours",
    "relation",
    "trees",
]

NAME = "compiled"
