from fuzzyext._model.graphs import Bars, Graph, Order, Setting
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def choose(
    graph: Graph, order: Order, setting: Setting, bars: Bars, call: Call
) -> tuple[Indices, Floats, Floats, Floats]: ...
