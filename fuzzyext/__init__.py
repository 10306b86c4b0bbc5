"""Exact clustering by fuzzy equivalence, and classical classification trees."""

from fuzzyext._backend import backend, show_config
from fuzzyext._version import __version__
from fuzzyext.clustering import cluster, cluster_relation
from fuzzyext.distance import pairwise_distances
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.relation import *
from fuzzyext.trees import *
