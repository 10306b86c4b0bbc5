from fuzzyext._core.index import Index
from fuzzyext._types import Floats

def farthest(index: Index, overall: bool) -> Floats: ...
