from fuzzyext._types import Floats, Indices

def branches(
    parent: Indices, rank: Indices, order: Indices, heights: Floats, usual: float
) -> tuple[Floats, Indices]: ...
