from typing import final

from _fuzzyext.index.index import Index
from fuzzyext._model.types import Floats, Indices

def repays(index: Index) -> bool: ...

@final
class Survey:
    floors: Floats
    def __init__(self, index: Index, near: int, far: int) -> None: ...
    def floored_index(self, positions: Indices) -> Index: ...
