from _fuzzyext.graph.links import Links, Pairing
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def spanning_tree(table: Table, divisors: Floats, pairing: Pairing, call: Call) -> Links: ...
