from fuzzyext._call import Call
from fuzzyext._dendrogram import Join, Rule
from fuzzyext._types import Floats

def by_rule(
    distances: Floats, rule: Rule, unit: float, spare_rows: Floats, call: Call
) -> Floats: ...
def merge_rest(
    costs: Floats, sizes: Floats, rule: Rule, spare_rows: Floats, call: Call
) -> Floats: ...
def by_function(distances: Floats, function: Join, spare_rows: Floats, call: Call) -> Floats: ...
