"""Classification trees: building them, reading them, and fitting them to distances."""

from fuzzyext.trees.building import linkage
from fuzzyext.trees.fitting import fit_levels, fit_tree, tree_loss
from fuzzyext.trees.newick import to_newick
from fuzzyext.trees.reading import LevelViolation, check_levels, cophenet, cut_tree

__all__ = [
    "LevelViolation",
    "check_levels",
    "cophenet",
    "cut_tree",
    "fit_levels",
    "fit_tree",
    "linkage",
    "to_newick",
    "tree_loss",
]
