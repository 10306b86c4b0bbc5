from _fuzzyext.index.index import Index
from fuzzyext._model.types import Integers

def sets_of_index(index: Index, limit: float) -> Integers: ...
