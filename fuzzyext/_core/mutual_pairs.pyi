from fuzzyext._call import Call
from fuzzyext._dendrogram import Rule
from fuzzyext._types import Floats, Indices

def merge_mutual_pairs(
    distances: Floats, n: int, rule: Rule, unit: float, costs: Floats, fewest: int, call: Call
) -> tuple[Floats, Indices, Floats]: ...
