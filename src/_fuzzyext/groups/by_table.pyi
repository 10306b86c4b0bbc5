from fuzzyext._model.types import Floats, Integers
from fuzzyext._runtime.call import Call

def sets_of_table(distances: Floats, n: int, distance: float, call: Call) -> Integers: ...
