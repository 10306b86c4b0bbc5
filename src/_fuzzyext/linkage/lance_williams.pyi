from fuzzyext._model.dendrogram import Join, Rule
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def by_rule(
    distances: Floats,
    weights: Floats | None,
    rule: Rule,
    unit: float,
    spare_rows: Floats,
    call: Call,
) -> Floats: ...
def merge_rest(
    costs: Floats, sizes: Floats, rule: Rule, spare_rows: Floats, call: Call
) -> Floats: ...
def by_function(distances: Floats, function: Join, spare_rows: Floats, call: Call) -> Floats: ...
