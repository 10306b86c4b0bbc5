from _fuzzyext.graph.links import Links
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def strong_links(table: Table, divisors: Floats, call: Call) -> Links: ...
def strong_classes(table: Table, distance: float, call: Call) -> Indices: ...
