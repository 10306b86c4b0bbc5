from _fuzzyext.graph.links import Links
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def strong_links(table: Table, divisors: Floats, call: Call) -> Links: ...
