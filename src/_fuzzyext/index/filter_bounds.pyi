from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats

def filter_bounds(index: Index, coarse: bool) -> tuple[Floats, Floats]: ...
