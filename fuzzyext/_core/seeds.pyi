from fuzzyext._core.index import Index
from fuzzyext._core.links import Links
from fuzzyext._core.weights import Weights

def seed_links(index: Index, weights: Weights) -> Links: ...
