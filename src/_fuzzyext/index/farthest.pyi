from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats

def farthest(index: Index, overall: bool) -> Floats: ...
