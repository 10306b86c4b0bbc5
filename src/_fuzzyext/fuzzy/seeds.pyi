from _fuzzyext.fuzzy.weights import Weights
from _fuzzyext.graph.links import Links
from _fuzzyext.index.index import Index

def seed_links(index: Index, weights: Weights) -> Links: ...
