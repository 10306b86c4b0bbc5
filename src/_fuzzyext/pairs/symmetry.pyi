from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

def is_symmetric(matrix: Reals, tolerance: float, call: Call) -> bool: ...
