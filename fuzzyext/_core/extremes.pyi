from fuzzyext._call import Call
from fuzzyext._types import Reals

def extremes(matrix: Reals, call: Call) -> tuple[float, float]: ...
