from fuzzyext._core.index import Index
from fuzzyext._types import Floats, Indices

def nearest_across(index: Index, queries: int) -> tuple[Indices, Floats]: ...
