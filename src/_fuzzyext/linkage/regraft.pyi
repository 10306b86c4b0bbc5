from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def descend(
    shapes: Indices, pairs: Floats, spare: Floats, most_sweeps: int, call: Call
) -> None: ...
