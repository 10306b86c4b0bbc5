from fuzzyext._model.dendrogram import Rule
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def merge_mutual_pairs(
    distances: Floats,
    sizes: Floats,
    rule: Rule,
    unit: float,
    costs: Floats,
    fewest: int,
    call: Call,
) -> tuple[Floats, Indices, Floats]: ...
