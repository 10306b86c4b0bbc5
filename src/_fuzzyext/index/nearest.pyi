from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats, Indices

def k_nearest(index: Index, k: int, ceilings: Floats | None = None) -> tuple[Indices, Floats]: ...
