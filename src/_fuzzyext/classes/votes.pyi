from fuzzyext._model.graphs import Ties
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def spread(
    ties: Ties, pull: Floats, labels: Indices, handicaps: Floats, steps: int, call: Call
) -> tuple[Indices, Floats]: ...
