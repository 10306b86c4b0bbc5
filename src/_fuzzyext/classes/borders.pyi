from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fuzzyext._model.graphs import Graph, Ties, Vertices
from fuzzyext._model.types import Indices, Integers
from fuzzyext._runtime.call import Call

_Fields: TypeAlias = tuple[NDArray[Any], Integers, NDArray[Any]]

def gather(
    ties: Ties,
    vertices: Vertices,
    labels: Indices,
    count: int,
    class_type: np.dtype[Any],
    border_type: np.dtype[Any],
    call: Call,
) -> _Fields: ...
def contract(graph: Graph, labels: Indices, count: int, call: Call) -> _Fields: ...
