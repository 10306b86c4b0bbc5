"""The result of clustering. Each of its views is written once, on the merge list."""

from fuzzyext.hierarchy._hierarchy import Hierarchy
from fuzzyext.hierarchy._labels import Labels

__all__ = ["Hierarchy", "Labels"]
