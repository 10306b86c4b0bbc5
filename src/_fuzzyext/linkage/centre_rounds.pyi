from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def by_rounds(rows: Floats, weights: Floats | None, call: Call) -> Floats: ...
