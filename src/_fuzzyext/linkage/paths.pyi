from fuzzyext._model.dendrogram import Drawing
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def shortest_paths(table: Floats, children: Indices, drawing: Drawing, call: Call) -> None: ...
