"""The Python back end: each result by its definition, in plain NumPy.

Its functions and their docstrings are also the contract of the compiled back end.
"""

from fuzzyext._fallback import (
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

NAME = "python"
