from _fuzzyext.graph.links import Links, Rule
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def spanning_tree(table: Table, divisors: Floats, rule: Rule, call: Call) -> Links: ...
