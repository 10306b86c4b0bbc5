from collections.abc import Callable

from fuzzyext._model.types import Floats, Indices

class Table:
    size: int
    symmetric: bool

class Square(Table):
    def __init__(self, values: Floats, symmetric: bool) -> None: ...

class Condensed(Table):
    def __init__(self, values: Floats, size: int) -> None: ...

class Computed(Table):
    def __init__(self, measure: Callable[[int, Indices], Floats], size: int) -> None: ...
