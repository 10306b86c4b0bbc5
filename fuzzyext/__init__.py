"""Exact clustering by fuzzy equivalence, and classical classification trees."""

from fuzzyext._backend import backend, show_config
from fuzzyext._input.errors import InputError
from fuzzyext._version import __version__
from fuzzyext.clustering import cluster, cluster_relation
from fuzzyext.distance import pairwise_distances
from fuzzyext.grouping import group_within
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.partitioning import Partition, partition
from fuzzyext.relation import (
    Violation,
    compose,
    find_violation,
    is_equivalence,
    is_reflexive,
    is_symmetric,
    is_transitive,
    normalized_similarity,
    similarity,
    transitive_closure,
)
from fuzzyext.trees import (
    LevelViolation,
    check_levels,
    cophenet,
    cut_tree,
    fit_levels,
    fit_tree,
    linkage,
    to_newick,
    tree_loss,
)

__all__ = [
    "Hierarchy",
    "InputError",
    "LevelViolation",
    "Partition",
    "Violation",
    "__version__",
    "backend",
    "check_levels",
    "cluster",
    "cluster_relation",
    "compose",
    "cophenet",
    "cut_tree",
    "find_violation",
    "fit_levels",
    "fit_tree",
    "group_within",
    "is_equivalence",
    "is_reflexive",
    "is_symmetric",
    "is_transitive",
    "linkage",
    "normalized_similarity",
    "pairwise_distances",
    "partition",
    "show_config",
    "similarity",
    "to_newick",
    "transitive_closure",
    "tree_loss",
]
