from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

def extremes(matrix: Reals, call: Call) -> tuple[float, float]: ...
