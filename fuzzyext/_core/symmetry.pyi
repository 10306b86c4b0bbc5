from fuzzyext._call import Call
from fuzzyext._types import Reals

def is_symmetric(matrix: Reals, tolerance: float, call: Call) -> bool: ...
