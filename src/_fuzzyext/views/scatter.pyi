from fuzzyext._model.types import Floats, Indices

def scatters(
    rows: Floats, parent: Indices, order: Indices, stops: Indices, min_size: int
) -> Floats: ...
