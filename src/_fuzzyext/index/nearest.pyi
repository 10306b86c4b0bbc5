from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats, Indices

def nearest_across(index: Index, queries: int) -> tuple[Indices, Floats]: ...
