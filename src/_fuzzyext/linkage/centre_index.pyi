from fuzzyext._model.dendrogram import Rule
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def by_index(rows: Floats, rule: Rule, weights: Floats | None, call: Call) -> Floats: ...
