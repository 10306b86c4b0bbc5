from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def band_of(table: Table, divisors: Floats, forest: Forest, call: Call) -> Links: ...
