from fuzzyext._call import Call
from fuzzyext._types import Floats, Indices

def descend(
    shapes: Indices, pairs: Floats, spare: Floats, most_sweeps: int, call: Call
) -> None: ...
