from _fuzzyext.graph.links import Links
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def spanning_links(distances: Floats, n: int, call: Call) -> Links: ...
