from fuzzyext._model.dendrogram import Rule
from fuzzyext._model.rows import UnitRows
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

def by_codes(
    rows: Reals | UnitRows, anchor: Floats, rule: Rule, weights: Floats | None, call: Call
) -> Floats: ...
